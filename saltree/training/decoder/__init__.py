"""Training the decoder behind `saltree.object_tree`. Making its views needs no PyTorch."""
