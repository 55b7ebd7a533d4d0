import copy
import json

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw
from scipy import ndimage

import saltree
from saltree.errors import HierarchyError, ImageError, OptionError
from saltree.interactive.marks import two_sided
from saltree.interactive.select.guidance import Marked, Request, Step
from saltree.interactive.select.leaves import Leaves
from tests import pictures

CLICKS = [(60, 50, True), (5, 100, False)]


@pytest.fixture(scope="module")
def discs():
    """A picture of two equal discs, and the mask of each."""
    picture, mask = pictures.scene((120, 100))
    return np.hstack([picture, picture[:, ::-1]]), *(
        np.hstack(halves) for halves in ([mask, mask & False], [mask & False, mask[:, ::-1]])
    )


@pytest.fixture
def h(discs):
    return saltree.bpt(discs[0])


def iou(chosen, mask):
    return ((chosen > 0.5) & mask).sum() / ((chosen > 0.5) | mask).sum()


def mend(h, mask, count):
    """Click on the deepest wrong pixel so many times, and return the last map."""
    clicks, chosen = [], np.zeros(mask.shape)
    for _ in range(count):
        depth = ndimage.distance_transform_edt(np.pad((chosen > 0.5) != mask, 1))[1:-1, 1:-1]
        pixel = np.unravel_index(depth.argmax(), mask.shape)
        clicks.append((*pixel, mask[pixel]))
        chosen = saltree.select(h, clicks)
    return chosen


BUILDERS = {
    "bpt": saltree.bpt,
    "leaf edges": lambda image: saltree.bpt(image, adjacency="leaves"),
    "reduced": lambda image: saltree.bpt(image, working_size=100),
    "scored": lambda image: saltree.saliency(image, "boosted", return_graph=True)[1],
    "stack": lambda image: saltree.bpt(image).levels(),
    "pyramid": saltree.pyramid,
    "ucm": lambda image: saltree.ucm(
        image, contours=ndimage.gaussian_gradient_magnitude(image[..., 0] / 255, 1)
    ),
}


@pytest.mark.parametrize("build", BUILDERS.values(), ids=BUILDERS)
def test_a_few_clicks_choose_either_object_on_any_hierarchy(discs, build):
    h = build(discs[0])
    for mask in discs[1:]:
        assert iou(mend(h, mask, 3), mask) > 0.9


def test_one_click_chooses_the_cup_on_an_object_tree(photo):
    pytest.importorskip("onnx", reason="needs the extra deep")
    _, h = saltree.saliency(photo, "dino", return_graph=True)
    chosen = saltree.select(h, [(75, 145, True)]) > 0.5
    assert chosen[30:100, 110:180].mean() > 0.95
    assert not chosen[:, 260:].any()


def test_a_box_or_strokes_choose_an_object(h, discs):
    _, left, right = discs
    boxed = saltree.select(h, box=(35, 125, 86, 176))
    assert iou(boxed, right) > 0.9
    assert boxed.sum() == pytest.approx(boxed[35:86, 125:176].sum())
    stroked = saltree.select(h, foreground=[(50, 40), (70, 60)], background=right)
    assert iou(stroked, left) > 0.9
    assert (stroked[range(50, 71), range(40, 61)] == 1).all()
    assert not stroked[right].any()


def test_a_box_grows_to_hold_a_click_and_may_pass_the_border(h, discs):
    chosen = saltree.select(h, [(60, 70, True), (60, 40, True)], (30, -10, 90, 55))
    assert chosen[60, 56:71].min() > 0.5
    assert not chosen[:, 71:].any()


def test_clicks_split_a_leaf(discs):
    picture, left, _ = discs
    h = saltree.from_merges(picture, np.tile(np.arange(200) // 100, (120, 1)), [[0, 1]])
    assert iou(mend(h, left, 10), left) > 0.6  # its leaf has 0.24


@given(pictures.trees(), st.data())
def test_each_pixel_takes_the_side_of_its_last_click(h, data):
    rows, columns = (st.integers(0, side - 1) for side in h.image_shape)
    clicks = data.draw(st.lists(st.tuples(rows, columns, st.booleans()), max_size=70))
    chosen = saltree.select(h, clicks)
    assert (chosen.shape, chosen.dtype) == (h.image_shape, np.float32)
    assert 0 <= chosen.min() <= chosen.max() <= 1
    for pixel, inside in {click[:2]: click[2] for click in clicks}.items():
        assert chosen[pixel] == inside


def test_clicks_within_one_working_pixel_keep_their_sides(discs):
    h = saltree.bpt(discs[0], working_size=30)
    clicks = [(60, 50, True), (60, 51, False), (61, 50, False), (61, 51, True)]
    for guide in (None, discs[0]):
        assert saltree.select(h, clicks, guide=guide)[60:62, 50:52].tolist() == [[1, 0], [0, 1]]


def test_a_guide_gives_finer_edges(discs):
    picture, left, _ = discs
    h = saltree.bpt(picture, working_size=60)
    assert iou(saltree.select(h, CLICKS, guide=picture), left) > iou(
        saltree.select(h, CLICKS), left
    )
    with pytest.raises(ImageError, match="guide"):
        saltree.select(h, CLICKS, guide=picture[1:])


def test_a_click_overrules_strokes_and_background_overrules_foreground(h):
    line = [(60, 40), (60, 60)]
    chosen = saltree.select(h, [(60, 45, True)], foreground=line, background=[(60, 44), (60, 46)])
    assert chosen[60, 43:48].tolist() == [1, 0, 1, 0, 1]


def test_nothing_is_chosen_without_a_mark_inside(h):
    assert not saltree.select(h).any()
    assert not saltree.select(h, [(5, 5, False)], background=[(9, 9)]).any()


def test_the_graph_stays_as_it_was_and_the_result_repeats(discs):
    _, h = saltree.saliency(discs[0], "boosted", return_graph=True)
    saltree.score(h, lambda region: np.array(region.lab), "compact")
    before = copy.deepcopy(h)
    first = saltree.select(h, CLICKS, (0, 0, 99, 99))
    np.testing.assert_array_equal(saltree.select(h, np.array(CLICKS), (0, 0, 99, 99)), first)
    np.testing.assert_equal(dict(h.nodes), dict(before.nodes))
    assert nx.to_dict_of_dicts(h) == nx.to_dict_of_dicts(before)
    assert h.graph == before.graph


def test_a_heavy_edge_ties_two_leaves_together(h):
    before = saltree.select(h, CLICKS)
    value = {leaf: before[h.mask(leaf)].mean() for leaf in h.leaves}
    u, v = max(h.cut(len(value)).edges, key=lambda edge: abs(value[edge[0]] - value[edge[1]]))
    h.edges[u, v]["weight"] = 1e6
    after = saltree.select(h, CLICKS)
    along = [h.mask(a) & ndimage.binary_dilation(h.mask(b)) for a, b in ((u, v), (v, u))]
    gaps = [abs(each[along[0]].mean() - each[along[1]].mean()) for each in (before, after)]
    assert gaps[1] < 0.1 < 0.5 < gaps[0]


def test_cut_edges_make_an_object_where_no_color_shows_one():
    labels = np.arange(100).reshape(10, 10).repeat(10, 0).repeat(10, 1)
    h = saltree.bpt(np.full((100, 100), 0.5), start=labels, n_regions=None)
    mask = np.zeros((100, 100), bool)
    mask[20:50, 10:80] = True
    clicks = [(35, 45, True), (75, 45, False), (5, 45, False)]
    before, held = iou(saltree.select(h, clicks), mask), set(h.labels[mask].tolist())
    for u, v in h.cut(100).edges:
        h.edges[u, v]["weight"] = float((u in held) == (v in held))
    assert iou(saltree.select(h, clicks), mask) > max(0.7, before + 0.1)


@pytest.mark.parametrize("name", ["saliency", "decoder_saliency", "embedding"])
def test_edits_of_scores_and_embeddings_are_seen(h, discs, name):
    maps = []
    for mask in (discs[1], discs[1] | discs[2]):
        saltree.pool(h, mask if "saliency" in name else np.dstack([mask, ~mask]), name=name)
        maps.append(saltree.select(h, CLICKS[:1]))
    assert not np.allclose(*maps, atol=1e-4)


@pytest.mark.parametrize("name", ["dino", "compact"])
def test_the_network_is_told_which_leaves_share_the_features_of_a_click(name):
    rows, columns = np.indices((120, 120))
    h = saltree.bpt(np.full((120, 120, 3), 0.5), None, start=rows // 10 * 12 + columns // 10)
    (mark,) = two_sided((120, 120), [(45, 45, True)])
    step = Step(Marked.of_box(h.picture.grid, None).with_mark(mark), None)
    for half in (columns < 60, rows < 60):
        saltree.pool(h, np.dstack([half, ~half]), name=name)
        (pairs,), _ = Leaves.read(saltree.Regions(h)).inputs(step).inside
        gaps = pairs[:, 4][h.labels]
        assert gaps[half].max() < gaps[~half].min()


def test_a_click_beside_the_outline_only_touches_it_up(h, discs):
    edge = np.flatnonzero(discs[1][60])[-1]
    for click in ((60, edge + 1, True), (60, edge, False)):
        chosen = saltree.select(h, [CLICKS[0], click])
        assert chosen[click[:2]] == click[2]
        assert iou(chosen, discs[1]) > 0.9


def test_the_deepest_wrong_pixel_of_a_stroke_is_that_of_a_distance_transform(h, discs):
    (line,) = two_sided(h.image_shape, [{"line": [(5, 5), (66, 58), (110, 60)], "label": False}])
    depths = ndimage.distance_transform_edt(discs[1])
    deepest = Request(h.picture.grid, np.float32(discs[1]), line).deepest
    assert depths[tuple(deepest)] == pytest.approx(depths[tuple(line.pixels.T)].max(), abs=1)


def red_and_blue_discs(radius, middles):
    """Return the default model's graph of two discs, and the mask of each."""
    rows, columns = np.indices((200, 320))
    left, right = (np.hypot(rows - 100, columns - middle) < radius for middle in middles)
    picture = np.full((200, 320, 3), 230, np.uint8)
    picture[right], picture[left] = (40, 60, 200), (200, 60, 30)
    return saltree.saliency(picture, return_graph=True)[1], left, right


def test_a_click_on_a_separate_object_removes_it():
    h, left, _ = red_and_blue_discs(60, (85, 235))
    assert iou(saltree.select(h, [(100, 85, True), (100, 255, False)]), left) > 0.9


@given(pictures.trees(), st.data())
def test_a_mark_moves_pixels_only_to_its_own_side_and_none_if_it_holds(h, data):
    rows, columns = (st.integers(0, side - 1) for side in h.image_shape)
    clicks = st.lists(st.tuples(rows, columns, st.booleans()), min_size=1, max_size=6)
    *earlier, (row, column, inside) = data.draw(clicks)
    before = saltree.select(h, earlier) > 0.5
    after = saltree.select(h, [*earlier, (row, column, inside)]) > 0.5
    assert (after[after != before] == inside).all()
    assert np.array_equal(after, before) == (before[row, column] == inside)


def test_marks_are_plain_json_and_the_newer_counts(h, discs):
    marks = [
        {"point": [60, 45], "label": False},
        {"line": [[60, 40], [60, 60]], "label": True},
        {"line": [[55, 58], [65, 58]], "label": False},
        {"box": [30, 20, 90, 80]},
    ]
    chosen = saltree.select(h, json.loads(json.dumps(marks)))
    assert chosen[60, [45, 57, 58, 59]].tolist() == [1, 1, 0, 1]
    assert iou(chosen, discs[1]) > 0.6
    assert not chosen[:, 80:].any()


def test_keywords_are_short_for_marks(h):
    line, box = [(50, 40), (70, 60)], (30, 20, 90, 80)
    np.testing.assert_array_equal(
        saltree.select(h, box=box, foreground=line, clicks=CLICKS),
        saltree.select(h, [{"line": line, "label": True}, {"box": box}, *CLICKS]),
    )


@pytest.fixture(scope="module")
def table():
    """The default graph of the demo photo, and the masks of its cup's coffee and of its spoon."""
    _, h = saltree.saliency(saltree.demo_photo(), return_graph=True)
    rows, columns = np.indices(h.image_shape)
    coffee = np.hypot((rows - 143) / 48, (columns - 287) / 83) < 1
    return h, coffee, np.hypot((rows - 282) / 44, (columns - 360) / 36) < 1


def test_the_true_masks_of_other_things_do_no_harm(table):
    h, coffee, spoon = table
    box, ring = (95, 204, 191, 370), ndimage.maximum_filter(coffee, 41) & ~coffee
    alone = iou(saltree.select(h, box=box), coffee)
    for others in (spoon, ring, ring & (np.arange(600) > 290), ~coffee):
        assert iou(saltree.select(h, box=box, background=others), coffee) >= alone - 0.005


def test_the_order_of_a_hundred_right_clicks_hardly_matters(table):
    h, coffee, _ = table
    random = np.random.default_rng(0)
    sides = ((side, random.permutation(np.argwhere(coffee == side))) for side in (True, False))
    clicks = [(*pixel, side) for side, pixels in sides for pixel in pixels[:50]]
    for order in (clicks, [clicks[k] for k in random.permutation(100)]):
        assert iou(saltree.select(h, order), coffee) > 0.7


def test_outside_clicks_count_even_before_the_first_one_inside(table):
    inside, outside = (150, 290, True), [(280, 150, False), (280, 355, False)]
    late, early = (
        saltree.select(table[0], each) for each in ([inside, *outside], [*outside, inside])
    )
    np.testing.assert_array_equal(early, late)


def test_a_box_around_a_part_of_an_object_chooses_that_part():
    picture = Image.new("RGB", (400, 300), (150, 170, 190))
    draw, tyre = ImageDraw.Draw(picture), Image.new("1", picture.size)
    draw.rectangle((50, 90, 350, 210), (60, 60, 80))
    for left in (270, 80):
        draw.ellipse((left, 170, left + 59, 229), (25, 25, 25))
        draw.ellipse((left + 18, 188, left + 41, 211), (190, 190, 190))
    ImageDraw.Draw(tyre).ellipse((80, 170, 139, 229), 1)
    _, h = saltree.saliency(picture, return_graph=True)
    assert iou(saltree.select(h, box=(170, 80, 230, 140), guide=picture), np.array(tyre)) > 0.85


@pytest.fixture(scope="module")
def star():
    """A photo of 6 megapixels with a star of 90 pixels, its default graph and its mask."""
    rows, columns = np.mgrid[-1300:700, -900:2100]
    mask = np.hypot(rows, columns) < 33 + 12 * np.cos(5 * np.arctan2(rows, columns))
    photo = np.array(Image.fromarray(saltree.demo_photo()).resize((3000, 2000)))
    photo[mask] = 40, 90, 200
    return photo, saltree.saliency(photo, return_graph=True)[1], mask


@pytest.mark.parametrize("marks", [[{"box": (1256, 860, 1344, 946)}], [(1300, 900, True)]])
def test_with_the_picture_a_small_subject_gets_a_closer_look(star, marks):
    photo, h, mask = star
    assert (
        iou(saltree.select(h, marks, guide=photo), mask)
        > 0.93
        > iou(saltree.select(h, marks), mask)
    )


def test_a_mark_beyond_the_closer_look_widens_it(star):
    photo, h, mask = star
    chosen = saltree.select(h, [(1300, 900, True), (715, 1435, True)], guide=photo) > 0.5
    assert chosen[705:725, 1425:1445].all()
    assert chosen[mask].mean() > 0.9


def test_a_gray_guide_serves_the_closer_look(star):
    photo, h, mask = star
    gray = saltree.read_gray(photo)
    assert iou(saltree.select(h, box=(1256, 860, 1344, 946), guide=gray), mask) > 0.8


def test_a_repeated_click_changes_nothing(h):
    clicks = [CLICKS[0], (60, 150, True), CLICKS[1]]
    np.testing.assert_array_equal(saltree.select(h, clicks + clicks[:1]), saltree.select(h, clicks))


def test_inclusion_weights_are_seen_and_own_additions_are_not(h):
    before = saltree.select(h, CLICKS)
    h.add_edge("ground", 0, kind="mine", weight=50.0)
    np.testing.assert_array_equal(saltree.select(h, CLICKS), before)
    for edge in h.tree.edges:
        h.edges[edge]["weight"] = 0.0
    h.edges[next(iter(h.tree.out_edges(h.root)))]["weight"] = 1.0
    assert not np.array_equal(saltree.select(h, CLICKS), before)


def test_a_subtree_keeps_to_its_pixels(h):
    node = max(h.tree.successors(h.root), key=lambda child: h.nodes[child]["area"])
    part, mask = h.subtree(node), h.mask(node)
    inside, outside = np.argwhere(mask)[0], np.argwhere(~mask)[0]
    assert not saltree.select(part, [(*inside, True), (*outside, False)])[~mask].any()
    with pytest.raises(OptionError, match="outside this subtree"):
        saltree.select(part, [(*outside, True)])


@pytest.mark.parametrize(
    ("marks", "message"),
    [
        ({"marks": (5, 5, True)}, "a mark is"),
        ({"marks": [(5, 5)]}, "a mark is"),
        ({"marks": [(5, 5, 2)]}, "True inside"),
        ({"clicks": [(5, 5, "no")]}, "True inside"),
        ({"clicks": [(np.nan, 5, True)]}, "a point is"),
        ({"clicks": 5}, "as a list"),
        ({"clicks": [(120, 5, True)]}, r"\(120, 5\) is outside"),
        ({"clicks": [(5, -1, False)]}, "is outside"),
        ({"box": (1, 2, 3)}, "top, left, bottom, right"),
        ({"box": (50, 50, 40, 60)}, "holds no pixel"),
        ({"box": (130, 0, 140, 60)}, "holds no pixel"),
        ({"foreground": [(500, 5)]}, "is outside"),
    ],
)
def test_bad_marks_are_named(h, marks, message):
    with pytest.raises(OptionError, match=message):
        saltree.select(h, **marks)


@pytest.mark.parametrize(("name", "value"), [("saliency", (1, 2)), ("embedding", "text")])
def test_bad_attributes_are_named(h, name, value):
    nx.set_node_attributes(h, value, name)
    with pytest.raises(HierarchyError, match=name):
        saltree.select(h, CLICKS)


@pytest.mark.parametrize("box", [(60, 320, 330, 425), (5, 5, 60, 90), (330, 500, 395, 590)])
def test_a_box_always_chooses_something(box):
    _, h = saltree.saliency(saltree.demo_photo(), return_graph=True)
    assert saltree.select(h, box=box).max() > 0.5
