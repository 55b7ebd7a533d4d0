"""Fitting the networks of `saltree.select` to simulated clicks."""
