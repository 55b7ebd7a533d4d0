"""Kernels on label images and parent arrays, which know nothing of networkx."""
