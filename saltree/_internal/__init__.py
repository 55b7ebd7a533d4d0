"""Plumbing that all parts share: files, compilation, option checks, tables and threads."""
