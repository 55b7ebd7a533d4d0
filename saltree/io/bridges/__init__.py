"""Graphs to and from the forms of other libraries."""
