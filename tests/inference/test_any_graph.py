"""Inference on graphs that are not one plain hierarchy, against SciPy and networkx's Laplacian."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import diags_array
from scipy.sparse.linalg import spsolve

import saltree
from saltree import infer
from saltree.cues import GlobalContrast
from saltree.errors import HierarchyError, OptionError
from saltree.inference import solve, to_gaussian_network, to_markov_network
from saltree.inference.energy import read_energy
from tests import pictures


def by_scipy(graph, evidence, strengths=None, unsure=()):
    """Solve (L + C) s = C y. The nodes `unsure`, and those without evidence, have C = 0."""
    scaled = graph.copy()
    if strengths is not None:
        for *_, data in scaled.edges(data=True):
            data["weight"] = data.get("weight", 1) * strengths.get(data.get("kind"), 0)
    trust = np.array([float(node in evidence and node not in unsure) for node in graph])
    matrix = (nx.laplacian_matrix(scaled) + diags_array(trust)).tocsc()
    mean = spsolve(matrix, trust * [evidence.get(node, 0) for node in graph])
    return dict(zip(graph, mean, strict=True))


def random_evidence(graph):
    return dict(zip(graph, np.random.default_rng(0).random(len(graph)), strict=True))


def agrees(result, expected):
    return result.by_node() == pytest.approx(expected, abs=1e-7)


@pytest.mark.parametrize("method", ["auto", "direct"])
def test_a_cut(tree, method):
    cut = tree.cut(8)
    evidence = random_evidence(cut)
    result = infer(cut, evidence, "smooth", method=method)
    assert agrees(result, by_scipy(cut, evidence))
    assert dict(cut.nodes(data="smooth")) == result.by_node()
    assert agrees(infer(cut, evidence, adjacency=3), by_scipy(cut, evidence, {"adjacency": 3}))
    painted = saltree.paint(tree, result.by_node(), cut=cut)
    assert painted[0, 0] == pytest.approx(cut.nodes[cut.graph["labels"][0, 0]]["smooth"])
    assert infer(tree.cut(1), [0.5], adjacency=2).mean.tolist() == [0.5]


def test_les_miserables():
    graph, evidence = nx.les_miserables_graph(), {"Valjean": 1.0, "Javert": 0.0, "Myriel": 0.7}
    result = infer(graph, evidence)
    assert agrees(result, by_scipy(graph, evidence))
    assert result.nodes.tolist() == list(graph)
    matrix = nx.laplacian_matrix(graph).toarray() + np.diag([node in evidence for node in graph])
    np.testing.assert_allclose(result.variance, np.linalg.inv(matrix).diagonal())
    believed = infer(graph, evidence, method="loopy").bp_variance
    assert believed.min() < result.variance.min() / 1.01


@st.composite
def odd_graphs(draw):
    """Mixed names, self-loops, missing weights and kinds, and perhaps parallel edges."""
    names = st.sampled_from([7, 0, -2, "a", "7", (1, 2), (1, 3), 2.5, frozenset("x"), 2**70])
    data = st.fixed_dictionaries(
        {}, optional={"weight": st.sampled_from([0, 0.5, 3]), "kind": st.sampled_from("pq")}
    )
    graph = draw(st.sampled_from([nx.Graph, nx.MultiGraph]))()
    graph.add_nodes_from(draw(st.lists(names, min_size=1)))
    graph.add_edges_from(draw(st.lists(st.tuples(names, names, data), max_size=25)))
    return graph


@given(odd_graphs(), st.sampled_from(["auto", "loopy", "direct"]))
def test_any_undirected_graph(graph, method):
    evidence = random_evidence(graph)
    assert agrees(infer(graph, evidence, method=method), by_scipy(graph, evidence))
    if "p" in [kind for *_, kind in graph.edges(data="kind")]:
        result = infer(graph, evidence, strengths={"p": 4}, method=method)
        assert agrees(result, by_scipy(graph, evidence, {"p": 4, "q": 1, None: 1}))
        result = infer(graph, evidence, edges=("p",), method=method)
        assert agrees(result, by_scipy(graph, evidence, {"p": 1}))


def test_parallel_edges_and_self_loops_are_no_loops():
    assert infer(nx.MultiGraph([(0, 1), (1, 0), (1, 1)]), [0, 1]).method == "tree"


def test_rows_are_integers_ascending_and_then_the_rest_as_listed():
    graph = nx.empty_graph(["z", 5, (0, 1), -1, "a"])
    infer(graph, np.arange(5), "row")
    assert sorted(graph, key=lambda node: graph.nodes[node]["row"]) == [-1, 5, "z", (0, 1), "a"]


def test_pgmpy_keeps_any_names():
    graph = nx.cycle_graph(["a", (0, 1), 3, "held"])
    energy = saltree.energy(graph, {"a": 0.9, 3: 0.4}, clamp={"held": 0})
    network = to_gaussian_network(energy)
    mean, _ = network.to_joint_gaussian()
    theirs = dict(zip(nx.topological_sort(network), mean, strict=True))
    assert agrees(solve(energy), theirs | {"held": 0})
    markov = to_markov_network(energy, 3)
    assert markov.check_model()
    assert set(markov) == {"a", (0, 1), 3}


def test_every_form_of_evidence_and_confidence_gives_the_same(tree):
    cue = GlobalContrast()
    values = saltree.score(tree, cue, "c")
    series = pd.Series(values, index=sorted(tree))[::-1]
    forms = ["c", dict(series), series, series.to_frame(), values[:, None], list(values), cue]
    expected = infer(tree, values, confidence=values).mean
    for form in [*forms, lambda region: tree.nodes[region.node]["c"]]:
        np.testing.assert_array_equal(infer(tree, form, confidence=form).mean, expected)


def test_tensors_are_evidence_and_confidence(tree):
    torch = pytest.importorskip("torch")
    column = torch.linspace(0.1, 1, len(tree), requires_grad=True)[:, None]
    values = column.detach().numpy().ravel()
    result = infer(tree, column, confidence=column)
    np.testing.assert_array_equal(result.mean, infer(tree, values, confidence=values).mean)
    result = infer(tree, column, confidence=torch.tensor(2.0))
    np.testing.assert_array_equal(result.mean, infer(tree, values, confidence=2).mean)


@pytest.fixture
def parts(tree, stack):
    return [tree, stack, saltree.pyramid(pictures.scene(seed=1)[0], 2), tree.prune(1)]


@pytest.mark.parametrize("options", [{}, {"adjacency": 2}, {"edges": "adjacency"}])
def test_a_joint_graph_without_links_gives_what_each_part_gives(parts, options):
    joint = saltree.join(parts)
    result = infer(joint, GlobalContrast(), "fused", method="direct", **options)
    alone = [infer(h, GlobalContrast(), method="direct", **options) for h in parts]
    np.testing.assert_allclose(result.mean, np.concatenate([each.mean for each in alone]))
    np.testing.assert_allclose(result.variance, np.concatenate([each.variance for each in alone]))
    for h, each in zip(saltree.split(joint), alone, strict=True):
        assert agrees(each, dict(h.nodes(data="fused")))


def test_two_joined_hierarchies(tree):
    other = saltree.bpt(pictures.scene(seed=1)[0], 9)
    joint = saltree.join([tree, other])
    saltree.link_nearest(joint, "lab", 2, across=True)
    joint.add_edge((0, tree.root), (1, other.root), kind="adjacency", weight=0.5)
    joint.add_edges_from([("shared", (0, 0)), ("shared", (1, 0))], kind="similar")
    evidence = random_evidence(joint)
    result = infer(joint, evidence, adjacency=0.5, strengths={"similar": 2})
    strengths = {"inclusion": 16, "adjacency": 0.5, "similar": 2}
    assert agrees(result, by_scipy(joint, evidence, strengths, [(0, tree.root), (1, other.root)]))


def test_a_read_that_is_handed_over_is_not_made_again(tree, monkeypatch):
    regions, expected = saltree.Regions(tree), infer(tree, "area", adjacency=1).mean
    for reader in ("edges", "adjacency", "nodes"):
        monkeypatch.setitem(vars(tree), reader, None)
    np.testing.assert_array_equal(solve(read_energy(regions, "area", adjacency=1)).mean, expected)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"edges": ("simlar",)}, "edges= names the kind 'simlar'.*the kinds are 'similar'"),
        ({"strengths": {"simlar": 1}}, "strengths= names the kind 'simlar'"),
        ({"adjacency": 1}, "adjacency= names the kind"),
        ({"strengths": {"similar": -1}}, "0 or more"),
        ({"strengths": 2}, "takes a dict"),
        ({"strengths": {"similar": 1}, "edges": ()}, "edges= does not name it"),
        ({"weight": "wieght"}, "none of these edges has"),
        ({"foreground": [(0, 0)]}, "pixels of one hierarchy"),
        ({"clamp": [0]}, "takes a dict"),
        ({"confidence": None}, "finite number"),
    ],
)
def test_bad_options_are_refused(options, cause):
    with pytest.raises(OptionError, match=cause):
        infer(nx.Graph([("a", "b", {"kind": "similar"})]), [0, 1], **options)


def test_a_strength_is_given_once(tree):
    with pytest.raises(OptionError, match="both inclusion= and strengths="):
        infer(tree, "area", inclusion=1, strengths={"inclusion": 2})


@pytest.mark.parametrize(
    ("graph", "evidence", "cause"),
    [
        (nx.DiGraph([(0, 1)]), [0, 1], "undirected"),
        (nx.Graph(), {}, "no nodes"),
        (np.eye(2), [0, 1], "expected a networkx graph"),
        (nx.Graph([("a", "b", {"weight": -1})]), [0, 1], r"edge \('a', 'b'\)"),
        (nx.Graph([("a", "b", {"weight": None})]), [0, 1], r"edge \('a', 'b'\)"),
        (nx.Graph([("a", "b", {"kind": []})]), [0, 1], "expected a name"),
        (nx.empty_graph("ab"), {"a": 1}, "node 'b' lies in a part of 1"),
        (nx.path_graph(2), GlobalContrast(), "needs the regions"),
        (nx.path_graph(2), [0, 1, 2], "each of 2 nodes"),
        (nx.path_graph(2), pd.Series([0, 1], index=[1, 1]), "node 1 twice"),
    ],
)
def test_bad_graphs_and_evidence_are_refused(graph, evidence, cause):
    with pytest.raises(HierarchyError, match=cause):
        infer(graph, evidence)


@pytest.fixture
def with_background(tree):
    """A tree with a virtual node that is linked to the leaves on the border, and two idle ones."""
    h = tree.copy()
    h.add_nodes_from(["idle", -1])
    border = [leaf for leaf in h.leaves if h.nodes[leaf]["border"]]
    h.add_edges_from((("background", leaf) for leaf in border), kind="similar")
    saltree.link_nearest(h, "lab", 3, leaves=True)
    return h


@pytest.mark.parametrize("method", ["auto", "direct"])
def test_a_virtual_node(tree, with_background, method):
    h, evidence = with_background, random_evidence(tree) | {"background": 0.0}
    result = infer(h, evidence, "fused", strengths={"similar": 2}, method=method)
    linked = nx.Graph(h.subgraph(evidence))
    assert agrees(result, by_scipy(linked, evidence, {"inclusion": 16, "similar": 2}, [h.root]))
    assert result.nodes.tolist() == [*sorted(tree), -1, "idle", "background"]
    assert result.energy == pytest.approx(result.problem(np.nan_to_num(result.mean)))
    assert "fused" not in h.nodes["idle"]
    for values in (result.mean, result.by_node()):
        np.testing.assert_array_equal(saltree.paint(h, values), saltree.paint(h, "fused"))
    for values in (result.mean, saltree.io.to_pandas(h)[0]["fused"]):
        again = infer(h, values, strengths={"similar": 1})
        assert agrees(again, infer(h, "fused", strengths={"similar": 1}).by_node())

    arrays = saltree.io.to_arrays(h, ["area", "fused"])
    np.testing.assert_allclose(arrays["x"][:, 1], np.nan_to_num(result.mean), atol=1e-7)
    assert arrays["is_region"].tolist() == [True] * len(tree) + [False] * 3
    assert arrays["edge_type_names"][3:].tolist() == ["similar"]


def test_additions_leave_the_default_result_alone(tree, with_background):
    h, expected = with_background, infer(tree, "area")
    for evidence in ("area", saltree.Regions(h)["area"], lambda region: region.area):
        result = infer(h, evidence)
        assert result.by_node() == expected.by_node()
        assert result.by_node("variance") == expected.by_node("variance")
    energy = read_energy(saltree.Regions(h), "area")
    assert (energy.precision() != expected.problem.precision()).nnz == 0
    assert set(to_gaussian_network(saltree.energy(h, "area"))) == set(tree)
    with pytest.raises(OptionError, match="kind 'simlar'"):
        infer(h, "area", edges=("inclusion", "simlar"))


def test_strokes_and_clamps_hold_beside_a_virtual_node(with_background):
    h, options = with_background, {"clamp": {"background": 0}, "foreground": [(24, 32)]}
    values = infer(h, {}, strengths={"similar": 1}, **options).by_node()
    assert (values.pop("background"), values.pop(h.region_at(24, 32))) == (0, 1)
    assert 0 < min(values.values()) < max(values.values()) < 1


@pytest.mark.parametrize("step", [infer, saltree.energy])
def test_a_value_on_an_own_node_needs_one_of_the_edges_that_count(tree, with_background, step):
    h, areas = with_background, dict(tree.nodes(data="area"))
    for node, remedy in [("background", "strengths={'similar': 1}"), ("idle", "add an edge")]:
        with pytest.raises(OptionError, match=f"node '{node}' has evidence.*{remedy}"):
            step(h, areas | {node: 0})
        with pytest.raises(OptionError, match=f"node '{node}' has evidence.*{remedy}"):
            step(h, areas, clamp={node: 0}, edges=("inclusion", "adjacency"))
    joint = saltree.join([tree, tree])
    joint.add_edge("shared", (0, 0), kind="ground")
    with pytest.raises(OptionError, match="'ground'"):
        step(joint, "area", clamp={"shared": 0})


def test_a_value_on_an_own_node_may_be_switched_off(tree, with_background):
    h, areas = with_background, dict(tree.nodes(data="area"))
    expected = infer(tree, areas).by_node()
    result = infer(h, areas, clamp={"background": 0}, strengths={"similar": 0})
    assert agrees(result, expected | {"background": 0})
    trust = dict.fromkeys(set(tree) - {tree.root}, 1)
    assert agrees(infer(h, areas | {"background": 0}, confidence=trust), expected)
    assert infer(h, 0.5).by_node()[0] == pytest.approx(0.5)
