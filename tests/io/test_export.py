import csv
import json
import shutil
import subprocess

import igraph
import networkx as nx
import numpy as np
import pytest

import saltree
from saltree import io
from saltree.errors import FormatError, OptionError
from saltree.io.plain import to_plain

NAME = "=a \"<b>\" & 'c'"
TEXTS = ["=1+1", '</data><x y="z">', "é → 猫"]


@pytest.fixture
def h(stack):
    saltree.models.hp(stack)
    for node, data in stack.nodes(data=True):
        data[NAME] = TEXTS[node % 3]
        data["flag"] = np.bool_(node % 2)
        data["feature"] = np.array([node, 0.1])
    awkward = [None, np.eye(2, dtype=np.uint8), (1, "a"), 'end\\"\n\x00\\', 2**70]
    for node, value in enumerate(awkward):
        stack.nodes[node]["odd"] = value
    stack.nodes[0].update({"id": "mine", "label": "<b>", "lab(0)": 5, "sometimes": 1.5})
    stack.edges[next(iter(stack.edges))].update(source="me", type=3)
    return stack


def edge_data(graph):
    return {frozenset((u, v)): data for u, v, data in graph.edges(data=True)}


@pytest.mark.parametrize("suffix", ["graphml", "gexf", "json"])
def test_types_come_back(h, tmp_path, suffix):
    (path,) = saltree.export(h, tmp_path / f"a.{suffix}")
    back = io.read_export(path)
    assert list(back) == list(h)
    assert edge_data(back) == edge_data(h)
    for node, data in h.nodes(data=True):
        expected = data | {"flag": bool(data["flag"])}
        assert repr(sorted(back.nodes[node].items())) == repr(sorted(expected.items()))


@pytest.mark.parametrize(
    ("suffix", "read"),
    [
        ("graphml", lambda path: nx.read_graphml(path, node_type=int)),
        ("gexf", lambda path: nx.read_gexf(path, node_type=int)),
        ("json", lambda path: nx.node_link_graph(json.loads(path.read_text()), edges="edges")),
    ],
)
def test_networkx_reads_plain_values(h, tmp_path, suffix, read):
    theirs = read(saltree.export(h, tmp_path / f"a.{suffix}")[0])
    assert {k: d["weight"] for k, d in edge_data(theirs).items()} == {
        k: d["weight"] for k, d in edge_data(h).items()
    }
    for node, data in h.nodes(data=True):
        row = theirs.nodes[node]
        assert (row["saliency"], row["lab(1)"], row[NAME]) == (
            data["saliency"],
            data["lab"][1],
            data[NAME],
        )


def test_igraph_reads_graphml(h, tmp_path):
    theirs = igraph.Graph.Read_GraphML(str(saltree.export(h, tmp_path / "a.graphml")[0]))
    ids = list(map(int, theirs.vs["id"]))
    assert ids == list(h)
    for name in ("area", "saliency", "flag"):
        assert theirs.vs[name] == [h.nodes[node][name] for node in ids]
    # igraph leaves an ampersand in a name as its character reference.
    names = {name.replace("&#38;", "&"): name for name in theirs.vs.attributes()}
    assert theirs.vs[names[NAME]] == [h.nodes[node][NAME] for node in ids]
    found = {frozenset(ids[end] for end in e.tuple): (e["kind"], e["weight"]) for e in theirs.es}
    assert found == {key: (d["kind"], d["weight"]) for key, d in edge_data(h).items()}


@pytest.mark.skipif(not shutil.which("dot"), reason="needs Graphviz")
def test_graphviz_reads_dot(h, tmp_path):
    (path,) = saltree.export(h, tmp_path / "a.dot")
    theirs = json.loads(subprocess.check_output(["dot", "-Tdot_json", path]))
    nodes = {int(each["name"]): each for each in theirs["objects"]}
    assert list(nodes) == list(h)
    for node, data in h.nodes(data=True):
        assert (float(nodes[node]["saliency"]), nodes[node][NAME]) == (data["saliency"], data[NAME])
    assert json.loads(nodes[3]["odd:json"]) == h.nodes[3]["odd"]
    found = {frozenset((e["tail"], e["head"])): float(e["weight"]) for e in theirs["edges"]}
    assert found == {key: data["weight"] for key, data in edge_data(h).items()}


def test_tables_keep_values_and_hold_no_formula(h, tmp_path):
    nodes, edges = (
        list(csv.DictReader(path.read_text("utf-8").splitlines()))
        for path in saltree.export(h, tmp_path / "a.csv")
    )
    assert [float(row["saliency"]) for row in nodes] == [
        h.nodes[int(row["id"])]["saliency"] for row in nodes
    ]
    assert [row["'" + NAME] for row in nodes[:3]] == ["'=1+1", *TEXTS[1:]]
    found = {
        frozenset((int(row["source"]), int(row["target"]))): float(row["weight"]) for row in edges
    }
    assert found == {key: data["weight"] for key, data in edge_data(h).items()}


def test_arrays_describe_the_same_graph(tree, tmp_path):
    h = tree.prune(6)
    with np.load(saltree.export(h, tmp_path / "a.npz")[0]) as arrays:
        ids, ends, kinds = (
            arrays["node_id"],
            arrays["node_id"][arrays["edge_index"]].T,
            arrays["edge_type"],
        )
        column = arrays["x"][:, arrays["feature_names"].tolist().index("lab[2]")]
        weights = arrays["edge_weight"]
    np.testing.assert_allclose(column, [h.nodes[node]["lab"][2] for node in ids], rtol=1e-6)
    assert sorted(map(tuple, ends.tolist())) == sorted(h.to_directed().edges)
    assert sorted(map(tuple, ends[kinds == 1].tolist())) == sorted(h.tree.edges)
    np.testing.assert_allclose(weights, [h.edges[u, v]["weight"] for u, v in ends], atol=1e-7)


def test_a_cut_is_exported_without_its_label_image(tree, tmp_path):
    back = io.read_export(saltree.export(tree.cut(4), tmp_path / "a.gexf")[0])
    assert edge_data(back) == edge_data(tree.cut(4))


def test_what_cannot_be_exported_is_named(tree, tmp_path):
    with pytest.raises(OptionError, match="suffix must be one of"):
        saltree.export(tree, tmp_path / "a.png")
    tree.nodes[2][5] = 1
    with pytest.raises(FormatError, match="attribute 5 of node 2"):
        saltree.export(tree, tmp_path / "a.graphml")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("suffix", [".graphml", ".gexf"])
def test_xml_holds_what_the_writer_of_networkx_would(tmp_path, suffix):
    h = saltree.bpt(saltree.demo_photo()[::8, ::8], 6)
    h.nodes[0].update({'<"it\'s">': "a & <b>", "flag": False, "far": -np.inf})
    write, read = (getattr(nx, f"{verb}_{suffix[1:]}") for verb in ("write", "read"))
    write(to_plain(h), tmp_path / "theirs")
    ours, theirs = read(*saltree.export(h, tmp_path / f"ours{suffix}")), read(tmp_path / "theirs")
    for graph in (ours, theirs):
        for data in (*graph.nodes.values(), *graph.edges.values()):
            data.pop("viz", None)
    assert dict(ours.nodes) == dict(theirs.nodes)
    assert dict(ours.edges) == dict(theirs.edges)
