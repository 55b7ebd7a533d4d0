"""Choosing and correcting objects by clicks, strokes and boxes."""
