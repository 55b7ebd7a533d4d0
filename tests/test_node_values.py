"""Every step takes node values in every form, with the same result."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import saltree


def lightness(region):
    return region.lab[0]


def as_tensor(h):
    torch = pytest.importorskip("torch")
    return torch.tensor(saltree.Regions(h)["light"].copy(), requires_grad=True)[:, None]


FORMS = {
    "dict": lambda h: dict(reversed(list(h.nodes(data="light")))),
    "series": lambda h: pd.Series(dict(h.nodes(data="light"))).iloc[::-1],
    "array": lambda h: saltree.Regions(h)["light"],
    "list": lambda h: saltree.Regions(h)["light"].tolist(),
    "masked array": lambda h: np.ma.array(saltree.Regions(h)["light"]),
    "tensor": as_tensor,
    "cue": lambda h: saltree.cue(lightness),
    "function": lambda h: lightness,
}


def weighed(h, values):
    saltree.weigh(h, values)
    return [weight for *_, weight in h.edges(data="weight")]


def fused(h, values):
    saltree.fuse(h, values, "bp")
    return [*saltree.render(h).ravel(), saltree.explain(h, 0).value]


STEPS = {
    "score": lambda h, values: saltree.score(h, values, "copy"),
    "weigh": weighed,
    "infer": lambda h, values: saltree.infer(h, values).mean,
    "fuse": fused,
    "paint": saltree.paint,
}


@pytest.mark.parametrize("step", STEPS)
@pytest.mark.parametrize("form", FORMS)
def test_a_form_gives_the_result_of_the_attribute(tree, step, form):
    saltree.score(tree, lightness, "light")
    expected = STEPS[step](tree.copy(), "light")
    assert np.ptp(expected) > 0
    np.testing.assert_allclose(STEPS[step](tree, FORMS[form](tree)), expected, atol=1e-9)


def test_a_masked_entry_is_no_value(tree):
    values = np.ma.masked_equal(np.arange(len(tree)), 3)
    given = {node: node for node in tree if node != 3}
    np.testing.assert_allclose(saltree.infer(tree, values).mean, saltree.infer(tree, given).mean)
    with pytest.raises(saltree.errors.CueError, match="node 3"):
        saltree.score(tree, values)


@pytest.mark.parametrize("step", [saltree.paint, saltree.infer, saltree.score, saltree.lift])
def test_values_of_another_graph_are_refused(tree, stack, step):
    with pytest.raises(saltree.errors.SaltreeError, match="node 22"):
        step(stack, dict.fromkeys(tree, 1.0))


def test_regions_match_a_series_by_node(tree):
    regions = saltree.Regions(tree)
    areas = pd.Series(regions["area"]).sort_values()
    np.testing.assert_array_equal(regions.over_descendants(areas, "max"), regions["area"])
    regions.write("same", areas)
    assert dict(tree.nodes(data="same")) == dict(tree.nodes(data="area"))


def test_paint_finds_an_attribute_on_the_cut_and_refuses_two(tree):
    cut = tree.cut(4)
    means = saltree.infer(cut, "area", name="smooth").by_node()
    expected = saltree.paint(tree, means, cut=cut)
    np.testing.assert_array_equal(saltree.paint(tree, "smooth", cut=cut), expected)
    saltree.score(tree, lightness, name="smooth")
    with pytest.raises(saltree.errors.HierarchyError, match="different values"):
        saltree.paint(tree, "smooth", cut=cut)


def test_a_column_of_the_edge_frame_is_in_the_order_that_weigh_takes(tree):
    edges = saltree.io.to_pandas(tree)[1].query("kind == 'adjacency'")
    saltree.weigh(tree, edges["boundary"].to_numpy())
    assert all(e["weight"] == e["boundary"] for *_, e in tree.edges(data=True) if e["boundary"])


PLAIN_STEPS = {
    "evidence": lambda graph, values: saltree.infer(graph, values),
    "confidence": lambda graph, values: saltree.energy(graph, 1.0, confidence=values),
    "weigh": lambda graph, values: saltree.weigh(graph, values, kind="own"),
    "link_nearest": lambda graph, values: saltree.link_nearest(graph, values, 1),
}


@pytest.mark.parametrize("step", PLAIN_STEPS.values(), ids=PLAIN_STEPS)
def test_a_list_is_refused_where_a_plain_graph_lists_its_nodes_out_of_order(step):
    graph = nx.Graph([(2, 0, {"kind": "own"}), (0, 1, {"kind": "own"})])
    for values in ([1, 2, 3], (1, 2, 3)):
        with pytest.raises(saltree.errors.HierarchyError, match="node 2 where the rows have 0"):
            step(graph, values)
    for values in (np.array([1, 2, 3]), np.ma.array([1, 2, 3])):
        step(graph, values)


def test_an_array_follows_the_rows_however_the_graph_lists_its_nodes():
    result = saltree.infer(nx.empty_graph([2, 0, 1]), np.array([5, 6, 7]))
    assert result.by_node() == {0: 5, 1: 6, 2: 7}


@pytest.mark.parametrize("step", [*STEPS.values(), saltree.lift], ids=[*STEPS, "lift"])
def test_a_list_is_refused_where_a_hierarchy_lists_its_nodes_out_of_order(tree, step):
    h = saltree.Hierarchy(**tree.graph)
    h.add_nodes_from(reversed(list(tree.nodes(data=True))))
    h.add_edges_from(tree.edges(data=True))
    areas = saltree.Regions(tree)["area"] + 0.5
    with pytest.raises(saltree.errors.HierarchyError, match="a list could follow"):
        step(h, areas.tolist())
    step(h, areas)
