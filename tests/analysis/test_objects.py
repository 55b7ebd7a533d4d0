import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import saltree
from tests import pictures

RED, BLUE, GRAY = (220, 30, 30), (30, 30, 220), (90, 90, 90)
ROWS, COLUMNS = np.mgrid[:120, :160]


def box(top, left, bottom, right):
    return (top <= ROWS) & (bottom > ROWS) & (left <= COLUMNS) & (right > COLUMNS)


def disc(row, column, radius):
    return np.hypot(ROWS - row, COLUMNS - column) < radius


def scored(*shapes):
    """Return the tree of some colored shapes on gray, all of which are salient."""
    picture = np.full((*ROWS.shape, 3), GRAY, np.uint8)
    labels = np.zeros(ROWS.shape, int)
    for label, (shape, color) in enumerate(shapes, 1):
        picture[shape], labels[shape] = color, label
    h = saltree.bpt(picture, start=labels, n_regions=None)
    saltree.pool(h, labels > 0, name="saliency")
    return h


def assert_objects(h, *masks, **options):
    found = saltree.top_objects(h, **options)
    assert len(found) == len(masks)
    for each, mask in zip(found, masks, strict=True):
        np.testing.assert_array_equal(each.mask, mask)


@pytest.mark.parametrize("build", [saltree.bpt, saltree.pyramid])
def test_two_objects_come_as_two(build):
    picture = np.full((80, 120, 3), 90, np.uint8)
    picture[25:55, 30:55], picture[30:50, 70:90] = (220, 30, 30), (220, 30, 30)
    _, h = saltree.saliency(build(picture), "soh", return_graph=True)
    first, second = saltree.top_objects(h, 2)
    np.testing.assert_allclose(
        [first.bbox, second.bbox], [(25, 30, 55, 55), (30, 70, 50, 90)], atol=2
    )
    assert not (first.mask & second.mask).any()
    assert first.score == pytest.approx(saltree.render(h)[first.mask].mean(), abs=1e-5)
    assert len(saltree.top_objects(h, 1)) == 1


def test_a_flat_picture_has_no_object():
    assert saltree.top_objects(saltree.models.soh(saltree.bpt(np.ones((9, 9))))) == []


@pytest.mark.parametrize("width", [4, 30, 100])
def test_a_shirt_and_trousers_are_one_object(width):
    shirt, trousers = box(5, 30, 60, 30 + width), box(60, 30, 115, 30 + width)
    assert_objects(scored((shirt, RED), (trousers, BLUE)), shirt | trousers)


def test_a_short_and_strong_boundary_parts_two_objects():
    left, right = disc(60, 50, 30), disc(60, 105, 28)
    h = scored((right, BLUE), (left, RED))
    assert_objects(h, left, right & ~left)
    h.edges[h.region_at(60, 50), h.region_at(60, 105)]["weight"] = 1.0
    assert_objects(h, left | right)


def test_a_small_part_stays_with_what_it_touches():
    body, head = disc(70, 80, 35), disc(24, 80, 12)
    assert_objects(scored((body, RED), (head, BLUE)), body | head)


def test_a_thin_arm_is_not_a_neck():
    shade, arm = disc(30, 30, 15), box(29, 44, 32, 150) | box(29, 147, 110, 150)
    assert_objects(scored((shade, RED), (arm, BLUE)), shade | arm)


@pytest.mark.parametrize("turn", [np.asarray, np.fliplr])
def test_a_thin_occluder_does_not_part_an_object(turn):
    for occluder in box(0, 70, 120, 73), box(50, 0, 53, 160):
        whole = turn(disc(60, 80, 40) & ~occluder)
        one_side = turn(box(0, 0, 120, 70) if occluder[0, 70] else box(0, 0, 50, 160))
        assert_objects(scored((whole, RED), (whole & one_side, RED)), whole)


@pytest.mark.parametrize(("gap", "color"), [(3, BLUE), (10, RED)])
def test_another_color_or_a_wide_gap_means_another_object(gap, color):
    left, right = box(30, 20, 90, 80), box(30, 80 + gap, 90, 130)
    assert_objects(scored((left, RED), (right, color)), left, right)


def test_options_and_specks():
    large, small, speck = box(10, 10, 70, 70), box(90, 90, 100, 100), box(5, 150, 6, 152)
    h = scored((small, RED), (large, RED), (speck, RED))
    assert_objects(h, large)
    assert_objects(h, large, small, min_share=0)
    assert_objects(h, large, n=1, min_share=0)
    assert_objects(scored((small, RED)), small)
    assert_objects(scored((speck, RED)))


def test_a_faint_map_has_no_object():
    h = scored((disc(60, 80, 30), RED))
    saltree.pool(h, 0.3 * disc(60, 80, 30), name="saliency")
    assert_objects(h)


def check_against_the_pixels(h, seed):
    generator = np.random.default_rng(seed)
    for data in h.nodes.values():
        data["saliency"] = generator.random()
    found, saliency = saltree.top_objects(h, len(h), min_share=0), saltree.paint(h, "saliency")
    masks = {node: h.mask(node) for node in h}
    taken = sum((each.mask for each in found), np.zeros(h.image_shape, int))
    assert taken.max() <= 1
    assert (np.diff([saliency[each.mask].sum() for each in found]) < 1e-2).all()
    for each in found:
        rows, columns = np.nonzero(each.mask)
        assert each.bbox == (rows.min(), columns.min(), rows.max() + 1, columns.max() + 1)
        assert each.score == pytest.approx(saliency[each.mask].mean(), abs=1e-3)
        np.testing.assert_array_equal(sum(masks[node] for node in each.nodes), each.mask)
        assert len(each.nodes) > 1 or each.nodes == [each.node]
        if h.structure != "pyramid":
            parents = {parent for node in each.nodes for parent in h.tree.predecessors(node)}
            assert all((masks[parent] & ~each.mask).any() for parent in parents)
        if not h.picture.grid.is_reduced:
            ious = {
                node: (mask & each.mask).sum() / (mask | each.mask).sum()
                for node, mask in masks.items()
                if not taken[mask & ~each.mask].any()
            }
            assert ious[each.node] == max(ious.values())
    return found


@given(pictures.trees(), st.integers(0, 1000))
def test_objects_agree_with_their_pixels_in_any_tree(h, seed):
    check_against_the_pixels(h, seed)


def subtree(picture):
    h = saltree.bpt(picture, 40)
    return h.subtree(h.root - 1)


@pytest.mark.parametrize(
    "build",
    [
        saltree.pyramid,
        subtree,
        lambda picture: saltree.bpt(picture, 40).levels([40, 39, 10]),
        lambda picture: saltree.bpt(picture, 40).prune(20),
        lambda picture: saltree.bpt(picture, 40, adjacency="leaves"),
        lambda picture: saltree.bpt(picture, 40, working_size=30),
    ],
)
def test_objects_agree_with_their_pixels_in_other_graphs(build):
    assert check_against_the_pixels(build(pictures.scene()[0]), seed=0)


def test_many_coins_are_as_many_objects():
    picture, coins = pictures.coins()
    _, h = saltree.saliency(picture, return_graph=True)
    assert pictures.n_matched(coins, saltree.top_objects(h, 50)) == 24
    assert len(saltree.object_cutouts(picture, h)) == 24


@pytest.mark.parametrize("gap", [1, 4])
def test_close_things_stay_apart_beside_one_that_is_cut_in_two(gap):
    things = [disc(15, 15 + k * (20 + gap), 10) for k in range(6)]
    cut = disc(75, 80, 35) & ~box(0, 78, 120, 81)
    halves = cut & (COLUMNS < 80), cut & (COLUMNS > 80)
    found = saltree.top_objects(scored(*((each, RED) for each in (*things, *halves))), 20)
    assert pictures.n_matched([cut, *things], found) == len(found) == 7


def test_a_fence_does_not_make_many_things_of_one():
    whole = disc(60, 80, 45) & (COLUMNS % 20 >= 3)
    slices = [whole & (k == COLUMNS // 20) for k in range(8)]
    assert_objects(scored(*((each, RED) for each in slices if each.any())), whole)


def test_spots_do_not_make_many_things_of_one():
    body = disc(60, 80, 45)
    spots = [(disc(60 + 27 * np.sin(k), 80 + 27 * np.cos(k), 10), BLUE) for k in range(6)]
    picture = np.full((*ROWS.shape, 3), GRAY, np.uint8)
    for shape, color in (body, RED), *spots:
        picture[shape] = color
    found = saltree.top_objects(saltree.saliency(picture, return_graph=True)[1])
    assert pictures.n_matched([body], found) == len(found) == 1
