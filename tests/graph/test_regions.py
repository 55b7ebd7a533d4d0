"""What `Regions` offers an array cue."""

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import saltree
from saltree import Regions
from saltree.errors import HierarchyError, OptionError
from saltree.graph import regions as regions_module
from tests import reference
from tests.pictures import noise, trees

TREES = trees(adjacency=("all", "leaves"))


@pytest.mark.parametrize("how", ["sum", "mean", "min", "max"])
@pytest.mark.parametrize("shape", ["tree", "stack"])
def test_values_combine_up_and_down_the_tree(request, shape, how):
    h = request.getfixturevalue(shape)
    regions, values = Regions(h), np.random.default_rng(0).normal(size=(len(h), 2))
    left_out = {h.root} if shape == "stack" else set()
    for node in h:
        below = [node, *nx.descendants(h.tree, node)]
        above = [node, *nx.ancestors(h.tree, node) - left_out]
        for method, nodes in ((regions.over_descendants, below), (regions.over_ancestors, above)):
            assert method(values, how)[node] == pytest.approx(getattr(np, how)(values[nodes], 0))


def test_the_common_ancestor_of_each_pair(tree):
    regions, rows = saltree.Regions(tree), np.arange(len(tree))
    expected = dict(nx.tree_all_pairs_lowest_common_ancestor(nx.DiGraph(tree.tree)))
    found = regions.nodes[regions.common_ancestor(rows[:, None], rows)]
    assert all(found[regions.row(a), regions.row(b)] == node for (a, b), node in expected.items())
    with pytest.raises(IndexError):
        regions.common_ancestor(0, len(tree))


def test_the_lowest_ancestor_that_meets_a_condition(tree):
    regions = Regions(tree)
    large = regions["area"] > 500
    expected = [min(n for n in {node, *nx.ancestors(tree.tree, node)} if large[n]) for node in tree]
    assert regions.lowest_ancestor(large).tolist() == expected


def test_rescaling_by_some_rows(tree):
    regions = Regions(tree)
    np.testing.assert_allclose(regions.rescale(regions.nodes, regions.is_leaf), regions.nodes / 11)
    assert not regions.rescale(np.ones((23, 2))).any()


@pytest.mark.parametrize("method", ["over_descendants", "over_ancestors", "lowest_ancestor"])
def test_values_of_another_length_are_refused(tree, method):
    with pytest.raises(HierarchyError, match="each of 23 regions"):
        getattr(Regions(tree), method)(np.ones(46))


@given(TREES, st.data())
def test_a_cut_as_arrays(h, data):
    masks, step = reference.masks(h), sorted(data.draw(st.sampled_from(reference.partitions(h))))
    cut = Regions(h).cut(len(step))
    assert cut.rows.tolist() == step
    np.testing.assert_array_equal(
        cut.rows[h.picture.grid.enlarge(cut.labels)], h.cut(len(step)).graph["labels"]
    )
    for node in h:
        holders = [k for k, each in enumerate(step) if not (masks[node] & ~masks[each]).any()]
        assert [cut.owner[node]] == (holders or [-1])
    first, second, length = cut.boundaries
    pairs = list(zip(cut.rows[first], cut.rows[second], strict=True))
    assert dict(zip(pairs, length, strict=True)) == reference.adjacency(masks, [step])

    coarse = np.random.default_rng(0).random(h.picture.grid.working_shape)
    pixels = h.picture.grid.enlarge(coarse)
    expected = [mean_along(masks[a], masks[b], pixels) for a, b in pairs]
    np.testing.assert_allclose(cut.mean_along_boundaries(coarse), expected)
    np.testing.assert_allclose(cut.mean_along_boundaries(np.dstack([pixels] * 2))[:, 1], expected)


def mean_along(a, b, pixels):
    sides = []
    for one, other, values in ((a, b, pixels), (a.T, b.T, pixels.T)):
        crossing = (one[1:] & other[:-1]) | (one[:-1] & other[1:])
        sides += [values[1:][crossing], values[:-1][crossing]]
    return np.concatenate(sides).mean()


def test_boundary_means_follow_edited_edges():
    h = saltree.from_merges(noise((1, 3)), [[0, 1, 2]], [[0, 1], [2, 3]])
    h.remove_edge(0, 1)
    h.add_edge(0, 2, kind="adjacency", weight=1, boundary=1)
    cut = Regions(h).cut(3)
    pairs = zip(*cut.boundaries[:2], strict=True)
    means = cut.mean_along_boundaries([[1, 2, 4]])
    assert dict(zip(pairs, means, strict=True)) == {(0, 2): 0, (1, 2): 3}


@given(trees())
def test_the_neighbors_that_cues_read_are_edges_of_the_graph(h):
    i, j, edges = Regions(h).neighbor_pairs
    assert all(h.edges[u, v] is data for u, v, data in zip(i, j, edges.data, strict=True))


def test_leaves_only_gives_the_same_neighbors_and_reads_an_added_edge(scene):
    def edges_of(h):
        i, j, edges = Regions(h).neighbor_pairs
        return sorted(zip(i, j, edges["boundary"], edges["weight"], strict=True))

    whole, spare = (saltree.bpt(scene, 12, adjacency=scope) for scope in ("all", "leaves"))
    assert edges_of(spare) == edges_of(whole)
    for h in (whole, spare):
        h.add_edge(*whole.cut(2), kind="adjacency", weight=0.25, boundary=1000)
    assert edges_of(spare) == edges_of(whole)
    assert nx.utils.edges_equal(spare.cut(2).edges(data=True), whole.cut(2).edges(data=True))


@pytest.mark.parametrize("nodes", [[0], [5], range(23)])
@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("lab", 50.0),
        ("lab", (1, 2)),
        ("bbox", (0, 0)),
        ("centroid", 3),
        ("area", "12"),
        ("area", (1, 2)),
        ("perimeter", np.inf),
        ("altitude", [[1]]),
    ],
)
def test_a_misshapen_attribute_names_its_node(tree, nodes, name, value):
    for node in nodes:
        tree.nodes[node][name] = value
    for read in (lambda: Regions(tree)[name], lambda: tree.region(nodes[0])[name], tree.validate):
        with pytest.raises(HierarchyError, match=f"'{name}' of node {nodes[0]} is .*; expected a"):
            read()


@pytest.mark.parametrize(("name", "value"), [("lab", 50.0), ("bbox", (0, 0)), ("area", "12")])
def test_a_model_names_a_misshapen_attribute(tree, name, value):
    nx.set_node_attributes(tree, value, name)
    with pytest.raises(HierarchyError, match=f"'{name}' of node 0"):
        saltree.saliency(tree, "boosted")


def test_misshapen_edges_and_levels_are_named(tree, stack):
    nx.set_edge_attributes(tree, (1, 2), "boundary")
    with pytest.raises(HierarchyError, match=r"'boundary' of edge \(\d+, \d+\) is \(1, 2\)"):
        saltree.score(tree, saltree.cues.LocalContrast())
    stack.nodes[3]["level"] = 0.5
    with pytest.raises(HierarchyError, match="node 3 has a level that is no count"):
        stack.cut(level=0)


STEPS = {
    "paint": lambda h: saltree.paint(h, "heat"),
    "pool": lambda h: saltree.pool(h, np.indices(Regions.of(h).picture.grid.shape)[0]),
    "lift": lambda h: saltree.lift(h, "heat"),
    "score": lambda h: saltree.score(h, lambda region: region["heat"], "copy"),
    "infer": lambda h: saltree.infer(h, "heat", strengths={"mine": 1}).mean,
}


@pytest.mark.parametrize("step", STEPS)
def test_a_step_reuses_a_read_and_sees_edited_attributes(tree, step, monkeypatch):
    tree.add_edge(0, "sky", kind="mine")
    regions = Regions(tree)
    regions.write("heat", np.linspace(0, 1, len(regions)))
    assert regions["heat"][0] == 0
    tree.nodes[0]["heat"] = 0.75
    expected = STEPS[step](tree)
    monkeypatch.setattr(regions_module, "read_contents", lambda *_: pytest.fail("a second read"))
    np.testing.assert_array_equal(STEPS[step](regions), expected)


def test_the_default_map_reads_the_graph_once(scene, monkeypatch):
    reads, read = [], regions_module.read_contents
    monkeypatch.setattr(regions_module, "read_contents", lambda *a: reads.append(a) or read(*a))
    saltree.saliency(scene)
    assert len(reads) == 1


@pytest.mark.parametrize("name", ["compact", "embedding"])
def test_no_step_writes_over_a_networks_features(scene, name):
    h = saltree.object_tree(scene, 5)
    before = Regions(h)[name]
    for step in (
        lambda: saltree.pool(h, np.ones(h.image_shape), name=name),
        lambda: saltree.lift(h, "lab", name=name),
        lambda: saltree.infer(h, "area", name),
    ):
        with pytest.raises(OptionError, match="holds a network's features"):
            step()
    np.testing.assert_array_equal(Regions(h)[name], before)
