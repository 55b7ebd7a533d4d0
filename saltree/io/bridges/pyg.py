"""Graphs, and folders of saved ones, for PyTorch Geometric, which is imported only when called."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import networkx as nx
import numpy as np

from saltree._internal.files import PathLike, files_with_suffix
from saltree._internal.types import Array, Floats
from saltree.errors import DatasetError, HierarchyError, OptionError
from saltree.io.archive import SUFFIX, load
from saltree.io.bridges.arrays import OWN_TYPES, Names, to_arrays

#: The lists that name the columns of `x` and `edge_attr`, and the values of `edge_type`.
_NAMES = ("feature_names", "edge_feature_names", "edge_type_names")


def to_pyg(
    graph: nx.Graph, attributes: Names = None, edge_attributes: Names = None, *, like: Any = None
) -> Any:
    """Return a graph as PyTorch Geometric's ``Data``, with the entries of `to_arrays`.

    Parameters
    ----------
    graph : networkx.Graph
        A `Hierarchy` or any other graph.
    attributes, edge_attributes : list of str, optional
        The attributes that make ``x`` and ``edge_attr``, as in `to_arrays`.
    like : Dataset or Data, optional
        A result of `load_dataset` or `to_pyg`. The graph gets the same columns and edge types in
        the same order, so that a network that was trained on those can score it.

    Returns
    -------
    torch_geometric.data.Data
        Numbers are tensors, and names are read-only lists. `saltree.paint`, `saltree.score` and
        `saltree.infer` take a tensor with a row for each row of ``x``.

    Raises
    ------
    HierarchyError
        If the graph lacks a feature, or has a kind of edge that `like` lacks.
    OptionError
        If PyTorch Geometric is not installed.

    Examples
    --------
    >>> import saltree
    >>> h = saltree.bpt(saltree.demo_photo(), 10)
    >>> saltree.io.to_pyg(h, ["lab", "area"]).x.shape
    torch.Size([19, 4])
    """
    _require_library()
    from saltree.io.bridges.pyg_data import as_data

    arrays = to_arrays(graph, attributes, edge_attributes)
    if like is not None:
        if not all(hasattr(like, key) for key in _NAMES):
            raise OptionError(f"like= takes a result of load_dataset or to_pyg; got {like!r:.60}")
        arrays = _aligned(arrays, {key: list(getattr(like, key)) for key in _NAMES})
    return as_data(arrays, _NAMES)


def load_dataset(folder: PathLike, attributes: Names = None, edge_attributes: Names = None) -> Any:
    """Read a folder of saved graphs as a data set of PyTorch Geometric.

    All graphs get the same columns and edge types, and if one has ids that are text, all have.
    Their arrays are held in memory, without the pictures, and no file is written.

    Parameters
    ----------
    folder : path
        The ``.saltree`` files in it and below it are read, in order of name.
    attributes, edge_attributes : list of str, optional
        The attributes that make ``x`` and ``edge_attr``, as in `to_arrays`.

    Returns
    -------
    torch_geometric.data.InMemoryDataset
        Each item is a result of `to_pyg`, with the ``path`` of its file. The data set has
        ``feature_names``, ``edge_feature_names`` and ``edge_type_names`` too.

    Raises
    ------
    DatasetError
        If there is no graph, if the graphs differ in their features, or if only some have ``y``.
    FormatError
        If a file is damaged.
    OptionError
        If PyTorch Geometric is not installed.

    Examples
    --------
    >>> import tempfile, saltree
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     saltree.save(saltree.bpt(saltree.demo_photo(), 10), f"{folder}/a.saltree")
    ...     dataset = saltree.io.load_dataset(folder, ["area", "border"])
    >>> len(dataset), dataset.feature_names
    (1, ['area', 'border'])
    """
    _require_library()
    from torch_geometric.data import InMemoryDataset

    from saltree.io.bridges.pyg_data import as_data

    graphs: dict[Path, dict[str, Array]] = {}
    for path in files_with_suffix(Path(folder), SUFFIX) if Path(folder).is_dir() else ():
        try:
            graphs[path] = to_arrays(load(path), attributes, edge_attributes)
        except HierarchyError as error:
            raise DatasetError(f"{path}: {error}") from None
        _check_alike(graphs, next(iter(graphs)), path)
    if not graphs:
        raise DatasetError(f"{folder} is no folder with {SUFFIX} files")
    names = _common_names(list(graphs.values()))
    if any(arrays["node_id"].dtype.kind == "U" for arrays in graphs.values()):
        for arrays in graphs.values():  # a batch needs ids of one type
            arrays["node_id"] = arrays["node_id"].astype(str)
    items = [as_data(_aligned(graphs.pop(p), names), _NAMES, path=str(p)) for p in list(graphs)]
    dataset = InMemoryDataset()
    dataset.data, dataset.slices = dataset.collate(items)
    vars(dataset).update(names)
    return dataset


def _require_library() -> None:
    try:
        import torch_geometric  # noqa: F401
    except ImportError as error:
        raise OptionError(
            f"this needs PyTorch Geometric: pip install torch torch_geometric ({error})"
        ) from error


def _check_alike(graphs: dict[Path, dict[str, Array]], first: Path, path: Path) -> None:
    for has, lacks in ((first, path), (path, first)):
        if "y" in graphs[has] and "y" not in graphs[lacks]:
            raise DatasetError(f"{has} was built with a true mask, and {lacks} without")
        if len({graphs[each]["y"].dtype for each in (has, lacks) if "y" in graphs[each]}) > 1:
            raise DatasetError(f"of {has} and {lacks}, one has true labels, and one a true mask")
        odd = np.setdiff1d(graphs[has]["feature_names"], graphs[lacks]["feature_names"])
        if len(odd):
            raise DatasetError(
                f"{has} has the feature {odd.item(0)!r}, which {lacks} lacks; "
                "name those that all graphs have with attributes="
            )


def _common_names(graphs: list[dict[str, Array]]) -> dict[str, list[str]]:
    """Return the first graph's features, and all edge features and types that occur."""
    with_edges = [arrays for arrays in graphs if len(arrays["edge_type"])] or graphs
    features = (name for arrays in with_edges for name in arrays["edge_feature_names"].tolist())
    types = {name for arrays in graphs for name in arrays["edge_type_names"].tolist()}
    return {
        "feature_names": graphs[0]["feature_names"].tolist(),
        "edge_feature_names": list(dict.fromkeys(features)),
        "edge_type_names": [*OWN_TYPES, *sorted(types - set(OWN_TYPES))],
    }


def _aligned(arrays: dict[str, Array], names: dict[str, list[str]]) -> dict[str, Array]:
    """Bring a graph's columns and edge types into the order of `names`."""
    own = {key: arrays[key].tolist() for key in _NAMES}
    if lacking := sorted(set(names["feature_names"]) - set(own["feature_names"])):
        raise HierarchyError(f"like= has the feature {lacking[0]!r}, which this graph lacks")
    if unknown := sorted(set(own["edge_type_names"]) - set(names["edge_type_names"])):
        raise HierarchyError(f"this graph has edges of the kind {unknown[0]!r}, which like= lacks")
    types = np.array([names["edge_type_names"].index(name) for name in own["edge_type_names"]])
    aligned = {key: np.array(names[key], str) for key in _NAMES}
    for matrix, key in (("x", "feature_names"), ("edge_attr", "edge_feature_names")):
        aligned[matrix] = _columns(arrays[matrix], own[key], names[key])
    return arrays | aligned | {"edge_type": types[arrays["edge_type"]]}


def _columns(matrix: Floats, own: Sequence[str], wanted: Sequence[str]) -> Floats:
    """Pick columns by name, with zeros for those that the matrix lacks."""
    column = {name: index for index, name in enumerate(own)}
    return np.pad(matrix, ((0, 0), (0, 1))).take([column.get(name, -1) for name in wanted], axis=1)
