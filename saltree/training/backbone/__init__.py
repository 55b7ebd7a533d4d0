"""Training the backbone `Compact` together with its decoder, with `dino` as their teacher."""
