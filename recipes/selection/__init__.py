"""Fitting the two networks of `saltree.select` to simulated clicks."""
