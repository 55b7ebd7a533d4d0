"""Gaussian belief propagation on any weighted graph, and the same energy for pgmpy."""

from saltree.inference.bridge import to_gaussian_network, to_markov_network
from saltree.inference.energy import STRENGTHS, energy
from saltree.inference.quadratic import Energy
from saltree.inference.solution import Solution
from saltree.inference.solve import infer, solve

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
