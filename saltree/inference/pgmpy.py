"""An energy as a pgmpy model. Variables are named as the nodes are; clamped ones drop out."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from saltree._internal.options import check_count, check_number
from saltree.errors import LimitError, OptionError
from saltree.inference.energy import Energy

if TYPE_CHECKING:
    from pgmpy.models import DiscreteMarkovNetwork, LinearGaussianBayesianNetwork

MAX_GAUSSIAN_NODES = 5_000


def to_gaussian_network(energy: Energy) -> LinearGaussianBayesianNetwork:
    """Return a Bayesian network whose joint distribution is the Gaussian exp(-E / 2).

    With the Cholesky factor J = L L^T, node i given the nodes after it is Gaussian with standard
    deviation 1 / L_ii and slopes -L_ji / L_ii. Children come before parents, so on the inclusion
    tree the network is that tree. Loops add further edges.

    Parameters
    ----------
    energy : Energy
        A result of `saltree.energy`.

    Returns
    -------
    pgmpy.models.LinearGaussianBayesianNetwork
        It has a variable for each free node, under the node's name.

    Raises
    ------
    LimitError
        If more than 5,000 nodes are free, since the factor is dense.

    Notes
    -----
    pgmpy's ``to_joint_gaussian()`` lists the variables in the order of `networkx.topological_sort`.

    Examples
    --------
    >>> import networkx as nx, saltree
    >>> energy = saltree.energy(nx.path_graph("abc"), {"a": 1})
    >>> sorted(saltree.inference.to_gaussian_network(energy).edges)
    [('b', 'a'), ('c', 'b')]
    """
    from pgmpy.factors.continuous import LinearGaussianCPD
    from pgmpy.models import LinearGaussianBayesianNetwork
    from scipy.linalg import solve_triangular

    free = _free_numbers(energy)
    if len(free.nodes) > MAX_GAUSSIAN_NODES:
        raise LimitError(
            f"{len(free.nodes):,} nodes are past the limit of {MAX_GAUSSIAN_NODES:,} for pgmpy"
        )
    factor = np.linalg.cholesky(free.precision().toarray())
    offsets = solve_triangular(factor, free.information, lower=True)
    network = LinearGaussianBayesianNetwork()
    network.add_nodes_from(free.nodes.tolist())
    for row, node in enumerate(free.nodes.tolist()):
        _, *given = np.flatnonzero(factor[:, row])
        parents = free.nodes[given].tolist()
        beta = np.append(offsets[row], -factor[given, row]) / factor[row, row]
        network.add_edges_from([(parent, node) for parent in parents])
        network.add_cpds(LinearGaussianCPD(node, beta, 1 / factor[row, row], parents))
    return network


def to_markov_network(
    energy: Energy, n_states: int = 8, *, temperature: float = 1.0
) -> DiscreteMarkovNetwork:
    """Return the Markov network exp(-E / (2 temperature)) over quantized values.

    Parameters
    ----------
    energy : Energy
        A result of `saltree.energy`, whose evidence lies in 0-1.
    n_states : int
        State k stands for the value k / (n_states - 1).
    temperature : float
        A higher one makes the distribution flatter.

    Returns
    -------
    pgmpy.models.DiscreteMarkovNetwork
        It has a variable for each free node, under the node's name.

    Raises
    ------
    OptionError
        If there are fewer than two states, or the temperature is not above 0.

    Examples
    --------
    >>> import networkx as nx, saltree
    >>> energy = saltree.energy(nx.path_graph("abc"), {"a": 1})
    >>> len(saltree.inference.to_markov_network(energy, 4).get_factors())
    5
    """
    from pgmpy.factors.discrete import DiscreteFactor
    from pgmpy.models import DiscreteMarkovNetwork

    check_count("n_states", n_states, least=2)
    check_number("temperature", temperature)
    free = _free_numbers(energy)
    states = np.linspace(0, 1, n_states)
    network = DiscreteMarkovNetwork()
    network.add_nodes_from(free.nodes.tolist())
    terms = [
        ([node], confidence * (states - evidence) ** 2)
        for node, confidence, evidence in zip(
            free.nodes.tolist(), free.confidence, free.evidence, strict=True
        )
    ]
    pairs = free.nodes[np.column_stack([free.first, free.second])].tolist()
    network.add_edges_from(pairs)
    gaps = np.subtract.outer(states, states) ** 2
    terms += [(pair, coupling * gaps) for pair, coupling in zip(pairs, free.coupling, strict=True)]
    network.add_factors(
        *(
            DiscreteFactor(scope, cost.shape, np.exp((cost.min() - cost) / (2 * temperature)))
            for scope, cost in terms
        )
    )
    return network


def _free_numbers(energy: Energy) -> Energy:
    if energy.evidence.ndim > 1:
        raise OptionError("pgmpy takes one number a node, and this energy has vectors")
    return energy.conditioned()
