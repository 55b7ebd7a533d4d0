"""Training the decoder behind `saltree.object_tree`. Only its last steps import PyTorch."""
