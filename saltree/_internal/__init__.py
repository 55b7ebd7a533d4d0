"""Plumbing that all parts share: files and their stamps, compilation, checks and messages."""
