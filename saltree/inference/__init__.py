"""Gaussian belief propagation on any weighted graph, and the same energy for pgmpy."""

from saltree.inference.energy import Energy, energy
from saltree.inference.gradients import Gradients, gradients, solve_tensors
from saltree.inference.infer import Solution, infer, solve
from saltree.inference.pgmpy import to_gaussian_network, to_markov_network

__all__ = [
    "Energy",
    "Gradients",
    "Solution",
    "energy",
    "gradients",
    "infer",
    "solve",
    "solve_tensors",
    "to_gaussian_network",
    "to_markov_network",
]
