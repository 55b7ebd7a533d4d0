"""Exports of graphs that hold more than regions, or none."""

import csv
import json
import shutil
import subprocess
from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import saltree
from saltree import io
from saltree.errors import FormatError

READABLE = ["graphml", "gexf", "json"]
OWN = [
    "sky",
    "1",
    '"1"',
    "=1+1",
    "<b>",
    "a -- b",
    "node",
    "true",
    " ",
    "",
    "a\\",
    (0, "é"),
    -1,
    0.5,
]
NAMES = st.recursive(
    st.integers() | st.text() | st.floats(allow_nan=False) | st.booleans() | st.binary(max_size=2),
    lambda inner: st.tuples(inner) | st.tuples(inner, st.none()) | st.frozensets(inner, max_size=1),
    max_leaves=3,
)


@pytest.fixture
def h(tree):
    saltree.models.soh(tree)
    tree.graph["picture"] = replace(tree.picture, layers={"depth": tree.picture.lab[..., 0]})
    for k, name in enumerate(OWN):
        tree.add_node(name, evidence=k / 2)
        tree.add_edge(name, k, kind="prior", weight=0.5)
    return tree


def exported(graph, folder, suffix):
    return io.read_export(saltree.export(graph, folder / f"a.{suffix}")[0])


def assert_same(back, graph):
    assert repr(list(back)) == repr(list(graph))
    assert dict(back.nodes.items()) == dict(graph.nodes.items())
    assert (back.is_directed(), back.is_multigraph()) == (
        graph.is_directed(),
        graph.is_multigraph(),
    )
    assert [dict(back[n]) for n in graph] == [dict(graph[n]) for n in graph]


@pytest.mark.parametrize("suffix", READABLE)
def test_own_nodes_and_the_graphs_records_come_back(h, tmp_path, suffix):
    back = exported(h, tmp_path, suffix)
    assert_same(back, h)
    records = {name: h.graph[name] for name in h.graph if name not in ("picture", "labels")}
    assert {"factors", "fusion"} < records.keys()
    assert back.graph == records | {"image_shape": (48, 64)}


@pytest.mark.parametrize("suffix", READABLE)
@pytest.mark.parametrize(
    "make",
    [
        lambda h: h.cut(4),
        lambda h: h.tree,
        lambda h: saltree.join([h, h]),
        lambda h: nx.Graph(),
        lambda h: nx.Graph([(0, 1, {"weight": "heavy", "self": 1, "u_for_edge": 2})]),
        lambda h: nx.MultiGraph([(0, 1, "a", {"weight": 2}), (0, 1, 0, {}), (1, 1, "0", {})]),
        lambda h: nx.MultiDiGraph([(0, 1), (1, 0)]),
    ],
)
def test_any_graph_comes_back_without_images(h, tmp_path, suffix, make):
    graph = make(h)
    back = exported(graph, tmp_path, suffix)
    assert_same(back, graph)
    assert not {"picture", "labels"} & back.graph.keys()
    assert all(part["fusion"] == h.graph["fusion"] for part in back.graph.get("parts", ()))
    for other in (suffix, "dot", "dot", "csv"):  # an export is known as one, and may be replaced
        saltree.export(graph, tmp_path / f"a.{other}")


@pytest.mark.parametrize("suffix", READABLE)
def test_integer_weights_and_a_users_own_labels_stay(tmp_path, suffix):
    graph = nx.les_miserables_graph()
    graph.graph["labels"] = ["good", "bad"]
    back = exported(graph, tmp_path, suffix)
    assert repr(list(back.edges(data=True))) == repr(list(graph.edges(data=True)))
    assert back.graph == graph.graph


@given(st.lists(NAMES, unique=True, max_size=5), st.sampled_from(READABLE))
def test_any_names_come_back(tmp_path_factory, names, suffix):
    graph = nx.path_graph(names)
    assert_same(exported(graph, tmp_path_factory.mktemp("names"), suffix), graph)


def test_names_stay_distinct_text_in_tables_and_arrays(h, tmp_path):
    nodes, edges = (
        list(csv.DictReader(path.read_text("utf-8").splitlines()))
        for path in saltree.export(h, tmp_path / "a.csv")
    )
    ids = [row["id"] for row in nodes]
    assert len(set(ids)) == len(h)
    assert [each for each in ids if each.startswith(("=", "+", "-", "@"))] == ["-1"]
    name = dict(zip(ids, h, strict=True))
    found = [(name[row["source"]], name[row["target"]], row["kind"]) for row in edges]
    assert found == list(h.edges(data="kind"))
    with np.load(saltree.export(h, tmp_path / "a.npz")[0]) as arrays:
        assert sorted(arrays["node_id"]) == sorted(ids)


@pytest.mark.skipif(not shutil.which("dot"), reason="needs Graphviz")
@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph])
def test_graphviz_reads_any_names(tmp_path, kind):
    graph = nx.path_graph([1, *OWN], kind)
    (path,) = saltree.export(graph, tmp_path / "a.dot")
    theirs = json.loads(subprocess.check_output(["dot", "-Tdot_json", path]))
    names = [each["name"] for each in theirs["objects"]]
    assert [names[0], names[1], json.loads(names[3])] == ["1", "sky", '"1"']
    assert [(e["tail"], e["head"]) for e in theirs["edges"]] == list(
        nx.path_graph(len(graph)).edges
    )
    assert theirs["directed"] == graph.is_directed()


def test_gephi_places_the_regions_beside_other_nodes(h, tmp_path):
    theirs = nx.read_gexf(saltree.export(h, tmp_path / "a.gexf")[0])
    assert theirs.nodes["3"]["viz"]["position"]["x"] == h.nodes[3]["centroid"][1]
    assert "viz" not in theirs.nodes["sky"]


@pytest.mark.parametrize(
    ("names", "cause"), [([print], "node <built-in"), ([float("nan"), float("nan")], "NaN")]
)
def test_a_name_that_no_file_can_hold_is_refused(tmp_path, names, cause):
    with pytest.raises(FormatError, match=cause):
        saltree.export(nx.path_graph(names), tmp_path / "a.json")
