"""Training the network `compact` further, from any of its exported weights."""
