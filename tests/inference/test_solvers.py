"""Every solver against exact or dense algebra, where the system is hard."""

from contextlib import suppress
from fractions import Fraction

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import saltree
from saltree.errors import ConvergenceError, HierarchyError, OptionError
from saltree.inference import solve, to_gaussian_network, to_markov_network

METHODS = ["auto", "loopy", "cg", "direct"]


def exact_means(graph, evidence, confidence):
    """Eliminate in rational numbers."""
    n = len(graph)
    rows = np.full((n, n + 1), Fraction(0))
    for i in graph:
        rows[i, i] = Fraction(confidence[i])
        rows[i, n] = rows[i, i] * Fraction(evidence[i])
    for i, j, weight in graph.edges(data="weight"):
        rows[[i, j], [i, j]] += Fraction(weight)
        rows[[i, j], [j, i]] -= Fraction(weight)
    for i in range(n):
        rows[i] /= rows[i, i]
        others = np.arange(n) != i
        rows[others] -= np.outer(rows[others, i], rows[i])
    return rows[:, n].astype(float)


@given(st.integers(0, 10**6), st.sampled_from([1, 1e-3, 1e-12]), st.sampled_from([0, 3, 8, 60]))
def test_the_default_is_right_at_any_conditioning(seed, trust, decades):
    generator = np.random.default_rng(seed)
    graph = nx.connected_watts_strogatz_graph(16, 4, 0.3, seed=seed)
    for *_, edge in graph.edges(data=True):
        edge["weight"] = 10 ** generator.uniform(-decades, decades / 2)
    evidence = generator.random(16)
    confidence = trust * 10 ** generator.uniform(-decades, 0, 16)
    confidence[generator.integers(1, 16, 8)] = 0
    found = saltree.infer(graph, evidence, confidence=confidence).mean
    np.testing.assert_allclose(found, exact_means(graph, evidence, confidence), atol=1e-6)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("confidence", [1, 1e-3, 1e-6])
def test_weak_evidence_converges(photo, method, confidence):
    h = saltree.bpt(photo, 300)
    energy = saltree.energy(h, "area", adjacency=1, confidence=confidence)
    inverse = np.linalg.inv(energy.precision().toarray())
    result = solve(energy, method)
    np.testing.assert_allclose(result.mean, inverse @ energy.information, rtol=1e-6)
    np.testing.assert_allclose(result.variance, inverse.diagonal(), rtol=1e-6)
    assert result.iterations < (400 if method == "loopy" else 100)


@pytest.mark.parametrize("confidence", [1e-14, 1e-20])
def test_a_confidence_that_rounding_would_lose_is_kept(confidence):
    result = saltree.infer(nx.cycle_graph(3), [0, 0, 3], confidence=confidence, method="direct")
    np.testing.assert_allclose(result.mean, 1)
    np.testing.assert_allclose(result.variance, 1 / (3 * confidence))


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("size", [3, 12])
@pytest.mark.parametrize("weight", [1e-10, 1e-20, 1e-200])
def test_a_value_crosses_a_weak_edge_or_the_solver_says_that_it_failed(method, size, weight):
    graph = nx.barbell_graph(size, 0)
    graph.edges[size - 1, size]["weight"] = weight
    with suppress(*([ConvergenceError] if method in ("loopy", "cg") else [])):
        result = saltree.infer(graph, {}, clamp={0: 1}, method=method, max_iter=200)
        np.testing.assert_allclose(result.mean, 1)
        np.testing.assert_allclose(result.variance[-1], 1 / weight)


def test_elimination_needs_few_steps_on_a_large_grid():
    grid = nx.grid_2d_graph(100, 100)
    clamp = {(side, k): side / 99 for side in (0, 99) for k in range(100)}
    result = saltree.infer(grid, {}, clamp=clamp)
    np.testing.assert_allclose(result.mean, [row / 99 for row, _ in grid], atol=1e-8)
    assert result.iterations < 70


def test_the_default_gives_the_answer_even_if_its_iterations_run_out(stack):
    hurried = saltree.infer(stack, "area", adjacency=100, max_iter=1)
    assert hurried.method == "direct"
    np.testing.assert_allclose(hurried.mean, saltree.infer(stack, "area", adjacency=100).mean)


@pytest.mark.parametrize("method", METHODS)
def test_each_entry_of_vectors_is_solved_for_alone(tree, method):
    tree.add_node("apart")
    terms = {"adjacency": 1, "method": method}
    result = saltree.infer(tree, "lab", "smooth", clamp={0: (1, 2, 3)}, **terms)
    lab = saltree.Regions(tree)["lab"]
    alone = [saltree.infer(tree, lab[:, k], clamp={0: k + 1}, **terms) for k in range(3)]
    np.testing.assert_allclose(result.mean.T, [each.mean for each in alone])
    np.testing.assert_allclose(result.variance, alone[0].variance)
    assert result.energy == pytest.approx(sum(each.energy for each in alone))
    assert result.by_node()[5] == tree.nodes[5]["smooth"].tolist()
    assert tree.nodes["apart"] == {}


def test_several_labels_spread_from_clamps():
    labels = saltree.infer(nx.path_graph(5), {}, clamp={0: [1, 0], 4: [0, 1]}).mean
    np.testing.assert_allclose(labels, np.linspace([1, 0], [0, 1], 5))


def test_vectors_are_refused_where_they_have_no_meaning(tree):
    for terms in ({"clamp": {0: 1}}, {"foreground": [(1, 1)]}, {"clamp": {0: 1, 1: (1, 2, 3)}}):
        with pytest.raises(OptionError):
            saltree.infer(tree, "lab", **terms)
    with pytest.raises(HierarchyError, match="confidence"):
        saltree.infer(tree, "area", confidence="centroid")
    for convert in (to_gaussian_network, to_markov_network):
        with pytest.raises(OptionError, match="vectors"):
            convert(saltree.energy(tree, "lab"))
