"""Named features of regions, for learned models. Most need a merge tree."""
