"""The functions that take a hierarchy: pooling, painting, lifting, joining and linking."""
