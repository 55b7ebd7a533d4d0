from itertools import combinations

import higra as hg
import numpy as np
import pytest
from skimage.color import rgb2lab
from skimage.measure import label

import saltree
from saltree.errors import CueError, ImageError, LimitError, OptionError
from saltree.graph import adjacency, build
from tests import pictures, reference

COSTS = {
    "ward_boundary": lambda a, b, d, length: a * b / (a + b) * d**2 / length,
    "ward": lambda a, b, d, length: a * b / (a + b) * d**2,
    "area": lambda a, b, d, length: a * (b / (a + b) * d) + b * (a / (a + b) * d),
    "min_area": lambda a, b, d, length: min(a, b) * d,
}


def slow_merges(picture, cost):
    lab = rgb2lab(picture)
    ids = np.arange(lab.size // 3).reshape(lab.shape[:2])
    alive, merges = {int(i): ids == i for i in ids.flat}, []
    while len(alive) > 1:
        offers = [
            (cost(p.sum(), q.sum(), np.linalg.norm(lab[p].mean(0) - lab[q].mean(0)), length), a, b)
            for (a, p), (b, q) in combinations(alive.items(), 2)
            if (length := reference.shared_boundary(p, q))
        ]
        price, a, b = min(offers)
        alive[ids.size + len(merges)] = alive.pop(a) | alive.pop(b)
        merges.append(({a, b}, pytest.approx(price, rel=1e-4)))
    return merges


def merges_of(h):
    return [(set(h.tree[n]), h.nodes[n]["altitude"]) for n in range(len(h.leaves), len(h))]


@pytest.mark.parametrize("cost", COSTS)
@pytest.mark.parametrize("seed", range(3))
def test_the_cheapest_pair_merges_first(cost, seed):
    picture = pictures.noise((4, 5), seed)
    h = saltree.bpt(picture, None, start="pixels", cost=cost)
    assert merges_of(h) == slow_merges(picture, COSTS[cost])


def test_a_users_cost_builds_the_same_tree(scene):
    def cost(a, b, boundary):
        gap = np.linalg.norm(np.subtract(a.lab, b.lab))
        return COSTS["ward_boundary"](a.area, b.area, gap, boundary)

    own, built_in = saltree.bpt(scene, 20, cost=cost), saltree.bpt(scene, 20)
    np.testing.assert_array_equal(own.labels, built_in.labels)
    assert list(own.tree.edges) == list(built_in.tree.edges)


def test_the_ward_tree_is_higras():
    picture = pictures.noise((12, 15))
    h = saltree.bpt(picture, None, start="pixels", cost="ward")
    colors = h.picture.lab.reshape(-1, 3).astype(float)
    theirs, _ = hg.binary_partition_tree_ward_linkage(hg.get_4_adjacency_graph((12, 15)), colors)
    assert [max(h.tree.pred[n], default=n) for n in sorted(h)] == theirs.parents().tolist()


def test_flat_zones_are_connected_areas_of_one_color():
    picture = pictures.noise((15, 17), levels=2)
    expected = label(picture.astype(int) @ [1, 256, 65536], background=-1, connectivity=1)
    np.testing.assert_array_equal(
        saltree.bpt(picture, None, start="flat_zones").labels, expected - 1
    )


@pytest.mark.parametrize(
    ("labels", "count"),
    [([[7, 7, 90]], 2), ([[1, 1, 1]], 1), ([[1, 2, 1]], 2), ([[-4.0, 0, 2]], 3)],
)
def test_any_label_image_is_a_start(labels, count):
    h = saltree.bpt(pictures.noise((1, 3)), start=labels)
    h.validate()
    assert len(h.leaves) == count


@pytest.mark.parametrize("n_regions", [1, 100, 2000])
def test_the_tree_has_the_leaves_asked_for(photo, n_regions):
    assert len(saltree.bpt(photo, n_regions).leaves) == n_regions


@pytest.mark.parametrize(
    ("options", "error", "cause"),
    [
        ({"n_regions": 0}, OptionError, "n_regions must be"),
        ({"n_regions": 2.5}, OptionError, "whole number"),
        ({"cost": "wart"}, OptionError, "one of ward_boundary"),
        ({"cost": lambda a, b, boundary: np.nan}, CueError, "finite"),
        ({"start": np.zeros((3, 3), int)}, ImageError, "shape"),
        ({"working_size": 0}, OptionError, "working_size"),
    ],
)
def test_bad_options_are_refused(scene, options, error, cause):
    with pytest.raises(error, match=cause):
        saltree.bpt(scene, **options)


def test_limits_are_refused(scene, monkeypatch):
    monkeypatch.setattr(adjacency, "MAX_ADJACENCY_EDGES", 50)
    with pytest.raises(LimitError, match='adjacency="leaves"'):
        saltree.bpt(scene)
    monkeypatch.setattr(build, "MAX_REGIONS", 50)
    with pytest.raises(LimitError, match="limit of 50"):
        saltree.bpt(scene, None, start="pixels")


def test_every_label_stays_in_a_large_picture_and_leaves_record_it():
    labels = np.full((800, 800), 7)
    labels[400:], labels[401, 3] = 30, 11
    h = saltree.bpt(pictures.noise(labels.shape), None, start=labels)
    assert [h.nodes[leaf]["label"] for leaf in h.leaves] == [7, 11, 30]
    for leaf in h.leaves:
        np.testing.assert_array_equal(h.mask(leaf), labels == h.nodes[leaf]["label"])
