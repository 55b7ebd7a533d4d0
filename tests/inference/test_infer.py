import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import saltree
from saltree import infer
from saltree.cues import SOH
from saltree.errors import ConvergenceError, HierarchyError, OptionError
from tests import pictures, reference
from tests.pictures import trees

BOTH = ("inclusion", "adjacency")


@st.composite
def problems(draw):
    """A tree or stack with random weights, evidence and confidence, some of which is zero."""
    h = draw(trees())
    h = h.levels(3, coarsest=2) if draw(st.booleans()) else h
    rng = np.random.default_rng(draw(st.integers(0, 2**16)))
    for *_, data in h.edges(data=True):
        data["weight"] = 10 ** rng.uniform(-2, 1)
    confidence = rng.uniform(0.1, 3, len(h)) * (rng.random(len(h)) < 0.7)
    confidence[0] = 1
    return h, rng.random(len(h)), confidence


def check_all_methods(h, evidence, confidence):
    common = {"confidence": confidence, "inclusion": 2.0}
    matrix, vector = reference.linear_system(h, evidence, confidence, {"inclusion": 2})
    for method in ("tree", "direct"):
        result = infer(h, evidence, method=method, **common)
        np.testing.assert_allclose(result.mean, np.linalg.solve(matrix, vector), 0, 1e-9)
        np.testing.assert_allclose(result.variance, np.linalg.inv(matrix).diagonal(), 0, 1e-9)

    strengths = {"inclusion": 2, "adjacency": 0.5}
    matrix, vector = reference.linear_system(h, evidence, confidence, strengths)
    best = np.linalg.solve(matrix, vector)
    loopy, direct = (
        infer(h, evidence, edges=BOTH, adjacency=0.5, method=method, **common)
        for method in ("loopy", "direct")
    )
    np.testing.assert_allclose(loopy.mean, best, 0, 1e-6)
    np.testing.assert_allclose(direct.mean, best, 0, 1e-9)
    np.testing.assert_allclose(direct.variance, np.linalg.inv(matrix).diagonal(), 0, 1e-9)
    np.testing.assert_allclose(loopy.variance, np.linalg.inv(matrix).diagonal(), 0, 1e-9)
    assert loopy.variance_is_exact
    assert (loopy.bp_variance <= loopy.variance + 1e-9).all()
    assert direct.bp_variance is None
    assert loopy.energy == pytest.approx(vector @ (evidence - best), abs=1e-9)
    residual = abs(vector - matrix @ loopy.mean).max() / abs(vector).max()
    assert loopy.residuals[-1] == pytest.approx(residual, abs=1e-12)


@given(problems())
def test_all_methods_agree_with_dense_algebra_on_random_graphs(problem):
    check_all_methods(*problem)


@pytest.mark.parametrize("stacked", [False, True])
def test_all_methods_agree_with_dense_algebra_on_a_photo(photo, stacked):
    h = saltree.bpt(photo).levels() if stacked else saltree.bpt(photo)
    check_all_methods(h, reference.stretched(saltree.score(h, SOH())), np.ones(len(h)))


def test_edited_edges_change_the_result_as_the_energy_says(stack):
    evidence, confidence = np.linspace(0, 1, len(stack)), np.append(np.ones(len(stack) - 1), 0)
    before = infer(stack, evidence, edges=BOTH).mean
    edges = sorted(stack.cut(12).edges(data="weight"), key=lambda edge: -edge[2])
    stack.remove_edge(*edges[0][:2])
    stack.edges[edges[1][:2]]["weight"] = 25
    system = reference.linear_system(stack, evidence, confidence, dict.fromkeys(BOTH, 1))
    infer(stack, evidence, "fused", edges=BOTH)
    after = saltree.Regions(stack)["fused"]
    np.testing.assert_allclose(after, np.linalg.solve(*system), atol=1e-8)
    assert abs(after - before).max() > 1e-3


@pytest.mark.parametrize("method", ["loopy", "direct"])
def test_clamping_conditions_the_gaussian(stack, method):
    evidence, confidence = np.linspace(0, 1, len(stack)), np.ones(len(stack))
    matrix, vector = reference.linear_system(stack, evidence, confidence, dict.fromkeys(BOTH, 1))
    for node, value in {2: 1, 14: -1}.items():
        matrix[node], vector[node] = np.eye(len(stack))[node], value
    options = {"edges": BOTH, "confidence": confidence, "method": method}
    result = infer(stack, evidence, clamp={2: 1, 14: -1}, **options)
    np.testing.assert_allclose(result.mean, np.linalg.solve(matrix, vector), atol=1e-8)
    assert result.variance[[2, 14]].tolist() == [0, 0]


@pytest.mark.parametrize("method", ["tree", "loopy", "direct"])
def test_everything_can_be_clamped(tree, method):
    result = infer(tree, "area", clamp=dict.fromkeys(tree, 0.5), method=method)
    assert set(result.mean) == {0.5}
    assert not result.variance.any()


def test_two_strokes_alone_find_the_object():
    picture, disc = pictures.scene()
    h = saltree.bpt(picture, 30)
    corner = np.zeros_like(disc)
    corner[:2, :8] = True
    strokes = {"foreground": [(20, 28), (26, 34)], "background": [corner, [(46, 1), (46, 60)]]}
    infer(h, {}, "drawn", edges=BOTH, inclusion=0.01, adjacency=1, **strokes)
    assert np.mean((saltree.paint(h, "drawn", "leaves") > 0.5) != disc) < 0.01


def test_a_deep_tree_needs_no_recursion():
    n = 20_000
    children = np.column_stack([np.append(0, np.arange(n, 2 * n - 2)), np.arange(1, n)])
    h = saltree.from_merges(np.zeros((1, n)), np.arange(n)[None], children)
    evidence = np.random.default_rng(0).random(len(h))
    exact, direct = (infer(h, evidence, method=method) for method in ("tree", "direct"))
    np.testing.assert_allclose(exact.mean, direct.mean, 0, 1e-9)


@pytest.mark.parametrize("weight", [-1.0, np.nan, np.inf, None])
def test_a_bad_weight_is_named(tree, weight):
    u, v = next(iter(tree.cut(12).edges))
    tree.edges[u, v]["weight"] = weight
    with pytest.raises(HierarchyError, match=rf"edge \({u}, {v}\)"):
        infer(tree, "area", edges=BOTH)


def test_a_part_without_evidence_is_named(stack):
    with pytest.raises(HierarchyError, match=r"node 12 lies in a part of 6 node.s. with no evid"):
        infer(stack, dict.fromkeys(stack.leaves, 1.0), edges="adjacency", weight=None)


def test_nan_evidence_is_refused(tree):
    nx.set_node_attributes(tree, np.nan, "score")
    with pytest.raises(HierarchyError, match="'score' of node 0 is nan"):
        infer(tree, "score")


@pytest.mark.parametrize("method", ["loopy", "cg"])
def test_slow_convergence_raises(stack, method):
    with pytest.raises(ConvergenceError, match="after 2 iterations") as caught:
        infer(stack, "area", edges=BOTH, adjacency=100, max_iter=2, method=method)
    assert len(caught.value.residuals) == 2


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"edges": BOTH, "method": "tree"}, "form loops"),
        ({"edges": "inclusion", "adjacency": 1}, "edges= does not name it"),
        ({"inclusion": -1}, "0 or more"),
        ({"clamp": {0: np.nan}}, "finite"),
        ({"foreground": [(0, 0), (99, 0)]}, "outside"),
        ({"foreground": np.ones((5, 5), bool)}, "mask of shape"),
    ],
)
def test_bad_options_are_refused(tree, options, cause):
    with pytest.raises(OptionError, match=cause):
        infer(tree, "area", **options)
