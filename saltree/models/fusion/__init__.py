"""Fusions, and the way from a cue's scores to the attribute ``saliency`` and to the map."""
