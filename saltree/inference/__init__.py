"""Gaussian belief propagation on a hierarchy, and the same energy for pgmpy."""

from saltree.inference.bridge import to_gaussian_network, to_markov_network
from saltree.inference.energy import STRENGTHS, Energy, energy
from saltree.inference.solve import Solution, infer, solve

__all__ = [
    "STRENGTHS",
    "Energy",
    "Solution",
    "energy",
    "infer",
    "solve",
    "to_gaussian_network",
    "to_markov_network",
]
