"""Gaussian belief propagation on any weighted graph, and the same energy for pgmpy."""

from saltree.inference.energy import STRENGTHS, energy
from saltree.inference.gradients import Gradients, gradients
from saltree.inference.infer import infer, solve
from saltree.inference.pgmpy import to_gaussian_network, to_markov_network
from saltree.inference.quadratic import Energy
from saltree.inference.solution import Solution
from saltree.inference.tensors import solve_tensors

__all__ = [
    "STRENGTHS",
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
