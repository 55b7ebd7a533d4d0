"""Algorithms that divide a picture into one partition."""
