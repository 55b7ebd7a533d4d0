import json

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from matplotlib.path import Path as Ring

import saltree
from saltree.errors import HierarchyError
from saltree.io.geojson import encode_geojson
from tests import pictures


def signed_area(ring):
    x, y = np.transpose(ring)
    return (x[:-1] @ y[1:] - x[1:] @ y[:-1]) / 2


def filled(geometry, shape):
    """Count the polygons that hold each pixel's center, and check the rules of RFC 7946."""
    centers, count = np.argwhere(np.ones(shape))[:, ::-1] + 0.5, 0
    parts = geometry["coordinates"]
    for rings in [parts] if geometry["type"] == "Polygon" else parts:
        for k, ring in enumerate(rings):
            assert ring[0] == ring[-1]
            assert len(set(map(tuple, ring))) == len(ring) - 1
            assert (signed_area(ring) > 0) == (k == 0)
            count += Ring(ring).contains_points(centers) * (-1 if k else 1)
    return count.reshape(shape)


@settings(max_examples=80, deadline=None, derandomize=True)
@given(
    arrays(
        int,
        array_shapes(min_dims=2, max_dims=2, max_side=9),
        elements=st.sampled_from([0, 0, 0, 5]),
        fill=st.nothing(),
    )
)
def test_polygons_hold_exactly_the_pixels_with_holes_and_parts(labels):
    cut = nx.Graph(labels=labels)
    cut.add_nodes_from(np.unique(labels).tolist())
    features = json.loads(encode_geojson(cut))["features"]
    assert [each["id"] for each in features] == list(cut)
    for each in features:
        np.testing.assert_array_equal(filled(each["geometry"], labels.shape), labels == each["id"])


def test_a_cut_is_exported_at_full_size_with_its_attributes(tmp_path):
    h = saltree.bpt(pictures.scene((90, 120))[0], 20, working_size=40)
    cut = h.cut(5)
    first, gone, *_ = cut
    cut.nodes[first].update(note="=cup", score=np.nan)
    cut.remove_node(gone)
    (path,) = saltree.export(cut, tmp_path / "a.geojson")
    features = json.loads(path.read_text(), parse_constant=pytest.fail)["features"]
    assert [each["id"] for each in features] == sorted(cut)
    for each in features:
        np.testing.assert_array_equal(filled(each["geometry"], (90, 120)), h.mask(each["id"]))
        assert each["properties"]["area"] == h.mask(each["id"]).sum()
    assert features[0]["properties"].items() >= {"note": "=cup", "score": None}.items()
    with pytest.raises(HierarchyError, match="cut"):
        saltree.export(h, tmp_path / "b.geojson")
