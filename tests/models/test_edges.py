"""Every shipped model hands out a graph that holds the edges which cues read."""

from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import saltree
from saltree.cues import LocalContrast, NeighborSmoothing
from tests.released.test_released import skip_without_backbone

MODELS = ["boosted", "dino", "logistic", "soh", "hp"]


@cache
def graph_of(model):
    skip_without_backbone(model)
    return saltree.saliency(saltree.demo_photo()[::4, ::4], model, return_graph=True)[1]


@pytest.mark.parametrize("model", MODELS)
def test_every_neighbor_is_an_edge(model):
    h = graph_of(model)
    for region in map(h.region, h):
        for other in region.neighbors:
            assert h.edges[region.node, other.node]["kind"] == "adjacency"


@pytest.mark.parametrize("model", MODELS)
@given(pick=st.integers(0, 10**6))
def test_an_edit_to_any_edge_reaches_the_cues_that_read_it(model, pick):
    h = graph_of(model).copy()
    i, j, _ = saltree.Regions(h).neighbor_pairs
    row = pick % len(i)
    node, other = saltree.Regions(h).nodes[[i[row], j[row]]].tolist()
    cues = {"weight": NeighborSmoothing("centroid"), "boundary": LocalContrast("mean")}
    for attribute, cue in cues.items():
        before = saltree.score(h, cue, "read")[i[row]]
        h.edges[node, other][attribute] += 1000
        assert np.any(saltree.score(h, cue, "read")[i[row]] != before)
    h.remove_edge(node, other)
    assert other not in [each.node for each in h.region(node).neighbors]
