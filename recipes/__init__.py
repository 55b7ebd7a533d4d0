"""What makes the weights that come with saltree. See README.md."""
