import subprocess
import sys

import networkx as nx
import numpy as np
import pytest

import saltree
from saltree import io
from saltree.errors import HierarchyError
from tests import pictures


def test_nothing_from_the_mask_is_a_feature(tmp_path):
    images, masks = pictures.write_data_set(tmp_path, 1)
    for form, given in [("npz", masks), ("saltree", masks), ("npz", None)]:
        folder = tmp_path / f"{form}-{bool(given)}"
        saltree.batch.plan_graphs(images, folder, format=form, masks=given, model="soh").run()
    h = saltree.load(tmp_path / "saltree-True/a.saltree")
    with (
        np.load(tmp_path / "npz-True/a.npz") as known,
        np.load(tmp_path / "npz-False/a.npz") as new,
    ):
        np.testing.assert_array_equal(known["x"], new["x"])
        np.testing.assert_allclose(known["y"], saltree.Regions(h)["object_share"], atol=1e-7)
        assert "y" not in new


def test_ignored_pixels_weigh_the_targets_and_are_no_feature(tree):
    before = io.to_arrays(tree)
    counted = np.linspace(0, 1, len(tree))
    saltree.score(tree, np.full(len(tree), 0.5), "object_share")
    saltree.score(tree, counted, "counted_share")
    tree.add_node("background")
    after = io.to_arrays(tree)
    np.testing.assert_array_equal(after["x"][:-1], before["x"])
    np.testing.assert_allclose(after["y_weight"], [*counted, 0], atol=1e-7)
    assert after["y"].tolist() == [0.5] * len(counted) + [0]


def test_a_label_is_a_feature_only_if_it_is_named(tree):
    nx.set_node_attributes(tree, 3, "label")
    assert "label" not in io.to_arrays(tree)["feature_names"]
    assert set(io.to_arrays(tree, "label")["x"].ravel()) == {3}


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph])
def test_the_edges_sum_to_the_adjacency_matrix_of_networkx(kind):
    graph = kind([(4, "a"), ("a", 4, {"weight": -3}), (1, 1, {"weight": 2}), ((0, 1), 4)])
    arrays, matrix = io.to_arrays(graph), np.zeros((4, 4))
    np.add.at(matrix, tuple(arrays["edge_index"]), arrays["edge_weight"])
    np.testing.assert_array_equal(matrix, nx.to_numpy_array(graph, [1, 4, "a", (0, 1)]))
    assert arrays["node_id"].tolist() == ["1", "4", "a", "[0, 1]"]
    assert arrays["x"].shape == (4, 0)


def test_any_graph_is_saved_without_a_pickle(tmp_path):
    graph = nx.les_miserables_graph()
    nx.set_node_attributes(graph, dict(graph.degree), "degree")
    with np.load(saltree.export(graph, tmp_path / "a.npz")[0]) as arrays:
        assert dict(zip(arrays["node_id"], arrays["x"][:, 0], strict=True)) == dict(graph.degree)


def test_edge_attributes_and_types_follow_their_edges(tree):
    joint = saltree.join([tree, tree.prune(3)])
    joint.add_edge((0, 0), (1, tree.root), kind="similar", gap=(1, 2), note="text")
    arrays = io.to_arrays(joint)
    nodes = saltree.infer(joint, "area").nodes
    assert arrays["edge_feature_names"].tolist() == ["weight", "boundary", "gap[0]", "gap[1]"]
    assert len(arrays["edge_type"]) == 2 * len(joint.edges)
    types = arrays["edge_type_names"][arrays["edge_type"]]
    for u, v, name, row in zip(
        *nodes[arrays["edge_index"]], types, arrays["edge_attr"], strict=True
    ):
        data = joint.edges[u, v]
        expected = [data.get("weight", 1), data.get("boundary", 0), *data.get("gap", (0, 0))]
        np.testing.assert_allclose(row, expected, atol=1e-7)
        upward = "to_parent" if u < v else "to_child"
        assert name == (upward if data["kind"] == "inclusion" else data["kind"])


def test_a_cut_has_the_features_of_its_regions(tree):
    whole, cut = io.to_arrays(tree, ["lab", "area"]), io.to_arrays(tree.cut(5), ["lab", "area"])
    np.testing.assert_array_equal(cut["x"], whole["x"][cut["node_id"]])
    assert set(cut["edge_type"]) == {2}


def test_a_missing_attribute_is_named(tree):
    with pytest.raises(HierarchyError, match="has no 'colour'"):
        io.to_arrays(tree, ["colour"])
    with pytest.raises(HierarchyError, match=r"edge .* has no 'length'"):
        io.to_arrays(tree, edge_attributes=["length"])


def test_importing_io_loads_neither_torch_nor_pandas():
    code = "import sys, saltree.io; sys.exit(bool({'torch', 'pandas'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_a_cut_with_a_virtual_node_keeps_its_features(tree):
    cut = tree.cut(3)
    plain = saltree.io.to_arrays(cut)["x"]
    cut.add_edge("background", min(cut))
    arrays = saltree.io.to_arrays(cut)
    np.testing.assert_array_equal(arrays["x"], np.vstack([plain, 0 * plain[0]]))
    assert arrays["is_region"].tolist() == [True, True, True, False]
