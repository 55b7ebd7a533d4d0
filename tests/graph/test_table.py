"""Attributes as columns of numbers."""

import numpy as np
import pytest

from saltree.errors import HierarchyError
from saltree.graph.table import Edges, Table, feature_matrix, has_shape, subtable


@pytest.fixture
def table():
    return Table([{"a": 1, "v": (1, 2)}, {"a": 2.5}, {"a": -1, "v": [3, 4]}], "row {}".format)


def test_a_missing_value_is_filled_or_named(table):
    assert "v" in table
    assert "w" not in table
    assert table.partial("v", 9).tolist() == [[1, 2], [9, 9], [3, 4]]
    with pytest.raises(HierarchyError, match="row 1 has no 'v'"):
        table["v"]


def test_some_rows_keep_their_names(table):
    ends = subtable(table, np.array([0, 2]))
    matrix, names = feature_matrix({name: ends[name] for name in ends.numeric_attributes()}, 2)
    assert (matrix.tolist(), names) == ([[1, 1, 2], [-1, 3, 4]], ["a", "v[0]", "v[1]"])
    with pytest.raises(HierarchyError, match="'a' of row 2 is -1"):
        ends.nonnegative("a")


def test_joined_edges_are_named_by_their_nodes():
    nodes, rows = np.array([7, "sky", (0, 1)], object), np.arange(3)
    parts = [Edges(nodes, rows[k : k + 1], rows[2:], [{"w": k or None}], None) for k in (1, 0)]
    with pytest.raises(HierarchyError, match=r"edge \(7, \(0, 1\)\) has no 'w'"):
        Edges.joined(nodes, parts)["w"]
    assert len(Edges.joined(nodes, [])) == 0


@pytest.mark.parametrize("shape", [(), (2,), (3,)])
@pytest.mark.parametrize(
    "value", [1, 0.5, True, np.nan, 10**30, "1", None, (1, 2.0), (1, np.inf), (1, "2"), [1, 2], ()]
)
def test_the_shape_of_one_value_is_that_of_a_column(value, shape):
    try:
        Table([{"a": value}], str, {"a": shape})["a"]
    except HierarchyError:
        assert not has_shape(value, shape)
    else:
        assert has_shape(value, shape)
