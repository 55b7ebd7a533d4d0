"""These run against the real PyTorch Geometric."""

import pickle
import sys
from pathlib import Path

import networkx as nx
import numpy as np
import pytest

import saltree
from saltree import io
from saltree.errors import DatasetError, HierarchyError, OptionError
from tests import pictures

torch = pytest.importorskip("torch")
pyg = pytest.importorskip("torch_geometric")


@pytest.fixture
def folder(tmp_path):
    images, masks = pictures.write_data_set(tmp_path, 3)
    saltree.batch.plan_graphs(images, tmp_path / "graphs", masks=masks, model="soh").run()
    return tmp_path / "graphs"


def edit(path, change):
    h = saltree.load(path)
    change(h)
    saltree.save(h, path)


def test_a_folder_is_a_data_set_that_batches(folder):
    dataset = pickle.loads(pickle.dumps(io.load_dataset(folder)))
    assert isinstance(dataset, pyg.data.Dataset)
    assert dataset.num_features == len(dataset.feature_names)
    assert dataset.edge_feature_names == ["weight", "boundary"]
    assert "object_share" not in dataset.feature_names
    for data in dataset.shuffle():
        assert data.validate()
        regions = saltree.Regions(saltree.load(data.path))
        np.testing.assert_allclose(data.y, regions["object_share"], atol=1e-7)
        np.testing.assert_array_equal(data.x[:, data.feature_names.index("area")], regions["area"])
    (batch,) = pyg.loader.DataLoader(dataset[1:], batch_size=2)
    assert batch.num_nodes == len(batch.y) == len(dataset[1].x) + len(dataset[2].x)
    assert torch.equal(batch[1].edge_index, dataset[2].edge_index)


def test_graphs_beside_their_pictures_are_found(tmp_path):
    images, _ = pictures.write_data_set(tmp_path, 2)
    saltree.batch.plan_graphs(images, images, model="soh").run()
    assert [data.path[-9:] for data in io.load_dataset(images)] == ["a.saltree", "b.saltree"]


def test_columns_are_matched_by_name(folder):
    before = io.load_dataset(folder)

    def reorder(h):
        for data in h.nodes.values():
            data["area"] = data.pop("area")
        next(iter(h.edges.values()))["extra"] = 5

    edit(folder / "b.saltree", reorder)
    after = io.load_dataset(folder)
    assert torch.equal(after[1].x, before[1].x)
    assert [data.edge_attr[:, 2].sum() for data in after] == [0, 10, 0]
    again = io.to_pyg(saltree.load(folder / "b.saltree"), like=before)
    assert torch.equal(again.x, before[1].x)
    assert torch.equal(again.edge_attr, before[1].edge_attr)


def test_one_graph_of_one_node_is_a_data_set(tree, tmp_path):
    saltree.save(tree.prune(1), tmp_path / "a.saltree")
    (data,) = io.load_dataset(tmp_path, "area", ["weight", "boundary"])
    assert (data.x.shape, data.edge_attr.shape) == ((1, 1), (0, 2))


def test_graphs_that_differ_are_named(folder):
    edit(folder / "b.saltree", lambda h: nx.set_node_attributes(h, 1, "extra"))
    with pytest.raises(DatasetError, match=r"b\.saltree has the feature 'extra'.*attributes="):
        io.load_dataset(folder)
    with pytest.raises(DatasetError, match=r"a\.saltree: node 0 has no 'extra'"):
        io.load_dataset(folder, "extra")
    assert len(io.load_dataset(folder, "area")) == 3
    edit(folder / "c.saltree", lambda h: saltree.Regions(h).erase(["object_share"]))
    with pytest.raises(DatasetError, match=r"c\.saltree without"):
        io.load_dataset(folder, "area")
    with pytest.raises(DatasetError, match="no folder with"):
        io.load_dataset(folder / "missing")


def test_a_graph_unlike_the_data_set_is_refused(folder, tree):
    with pytest.raises(HierarchyError, match="which this graph lacks"):
        io.to_pyg(tree, like=io.load_dataset(folder))
    with pytest.raises(HierarchyError, match="of the kind 'new'"):
        io.to_pyg(nx.Graph([(0, 1, {"kind": "new"})]), like=io.to_pyg(nx.path_graph(2)))
    with pytest.raises(OptionError, match="like= takes"):
        io.to_pyg(tree, like=tree)


def test_predictions_come_back_as_tensors(tree):
    data = io.to_pyg(tree, "lab")
    predicted = pyg.nn.GCNConv(3, 1)(data.x, data.edge_index, data.edge_weight)
    values = predicted.detach().numpy()[:, 0]
    np.testing.assert_array_equal(saltree.paint(tree, predicted), saltree.paint(tree, values))
    np.testing.assert_array_equal(saltree.score(tree, predicted, "gnn"), values)
    np.testing.assert_array_equal(
        saltree.infer(tree, predicted).mean, saltree.infer(tree, "gnn").mean
    )


@pytest.mark.parametrize("edges", [[(0, 1)], [(0, 1), (2, 2)]])
def test_names_stay_whole_where_they_are_as_many_as_the_nodes_or_edges(edges):
    graph = nx.Graph()
    graph.add_nodes_from(range(3), a=1, b=2, c=3)
    graph.add_edges_from(edges, kind="adjacency", length=4)
    data = io.to_pyg(graph)
    batch = pyg.data.Batch.from_data_list([data, data])
    for each in (data, data.clone().to("cpu"), pickle.loads(pickle.dumps(data)), batch[1]):
        for part in (each.subgraph(torch.tensor([0, 2])), each.edge_subgraph(torch.tensor([0]))):
            assert part.feature_names == data.feature_names == ["a", "b", "c"]
            assert part.edge_feature_names == ["weight", "length"]
            assert part.edge_type_names == ["to_parent", "to_child", "adjacency"]
            assert torch.equal(io.to_pyg(graph, like=part).x, data.x)


def test_text_ids_follow_the_nodes_where_those_are_as_many_as_the_edges():
    data = io.to_pyg(nx.Graph([("a", "b"), ("c", "d")]))
    part = io.to_pyg(nx.path_graph("abcde")).subgraph(torch.tensor([0, 1, 3, 4]))
    batch = pyg.data.Batch.from_data_list([data, data])
    for each in (data, data.clone().to("cpu"), pickle.loads(pickle.dumps(data)), batch[1]):
        assert each.num_nodes == each.num_edges
        assert each.edge_subgraph(torch.tensor([1])).node_id == list("abcd")
        assert each.subgraph(torch.tensor([0, 2])).node_id == list("ac")
    assert part.edge_subgraph(torch.tensor([1])).node_id == list("abde")


@pytest.mark.parametrize("name", "ab")
def test_a_data_set_has_ids_of_one_type(folder, name):
    edit(folder / f"{name}.saltree", lambda h: h.add_edge("sky", 0, kind="prior"))
    dataset = io.load_dataset(folder)
    (batch,) = pyg.loader.DataLoader(dataset, batch_size=3)
    for data, ids in zip(dataset, batch.node_id, strict=True):
        assert data.node_id == ids == list(map(str, saltree.load(data.path)))


def test_a_missing_library_is_named(tree, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch_geometric", None)
    with pytest.raises(OptionError, match="pip install"):
        io.to_pyg(tree)


def check_from_networkx(h):
    assert pyg.utils.from_networkx(h).num_edges == 2 * len(h.edges)
    data = pyg.utils.from_networkx(h, ["lab", "area"], ["weight", "boundary"])
    ours = io.to_pyg(h, ["lab", "area"], ["weight", "boundary"])
    np.testing.assert_allclose(data.x, ours.x, rtol=1e-6)
    for theirs, own in zip(
        *(pyg.utils.sort_edge_index(each.edge_index, each.edge_attr) for each in (data, ours)),
        strict=True,
    ):
        np.testing.assert_allclose(theirs, own, atol=1e-7)


def test_from_networkx_takes_built_and_derived_graphs(scene, tree, stack):
    labeled = io.from_linkage(scene, tree.labels + 3, io.to_linkage(tree))
    built = [tree, labeled, saltree.pyramid(scene), saltree.ucm(scene)]
    derived = [stack, labeled.levels([12, 3]), tree.prune(4), tree.cut(4), saltree.join([tree] * 2)]
    for h in built + derived:
        check_from_networkx(h)


@pytest.mark.parametrize("model", ["soh", "hp", "logistic", "boosted", "compact"])
def test_from_networkx_takes_a_models_graph(scene, model):
    check_from_networkx(saltree.saliency(scene, model, return_graph=True)[1])


def test_from_networkx_takes_a_file_of_format_1():
    h = saltree.load(Path(__file__).parents[2] / "released/format-1.saltree")
    saltree.Regions(h).erase(["mine"])  # a user's attribute, on one node only
    check_from_networkx(h)
