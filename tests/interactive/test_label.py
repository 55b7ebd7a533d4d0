import copy

import networkx as nx
import numpy as np
import pytest
from PIL import Image
from skimage import data

import saltree
from saltree.cues import Likeness
from saltree.errors import CueError, ImageError, OptionError, StructureError

COLORS = np.array([[200, 200, 190], [200, 30, 30], [30, 60, 200]])
CLICKS = [(5, 5, 0), (40, 30, 1), (50, 90, 2)]


def scene(red, blue, scale=1):
    """Return a picture of two discs, and its true labels."""
    rows, columns = np.mgrid[: 90 * scale, : 120 * scale] / scale
    truth = sum(k * (np.hypot(rows - y, columns - x) < 18) for k, (y, x) in [(1, red), (2, blue)])
    noise = np.random.default_rng(0).integers(-8, 9, (*truth.shape, 3))
    return (COLORS[truth] + noise).astype(np.uint8), truth


PHOTO, TRUTH = scene((40, 30), (50, 90))
MOVED, MOVED_TRUTH = scene((60, 85), (30, 35))


@pytest.fixture(scope="module")
def h():
    return saltree.object_tree(PHOTO, 60)


@pytest.fixture(scope="module")
def moved():
    return saltree.object_tree(MOVED, 60)


@pytest.fixture(scope="module")
def cue(h):
    return Likeness.of([(h, TRUTH)])


def agree(found, truth):
    return (found == truth).mean() > 0.97


@pytest.mark.parametrize(
    "build", [saltree.object_tree, saltree.bpt, lambda x: saltree.bpt(x).levels()]
)
def test_a_click_on_each_thing_labels_it_and_leaves_the_graph_alone(build):
    h = build(PHOTO)
    before = copy.deepcopy(h)
    assert agree(saltree.label(h, CLICKS), TRUTH)
    np.testing.assert_equal(dict(h.nodes(data=True)), dict(before.nodes(data=True)))


def test_every_form_of_the_same_marks_gives_the_same(h, tmp_path):
    image = np.full(TRUTH.shape, -1)
    for row, column, label in CLICKS:
        image[row, column] = label
    saltree.LabelImage(image).write(path := tmp_path / "partial.png")
    expected = saltree.label(h, CLICKS)
    masked, masks = (
        np.ma.masked_less(image, 0),
        [{"mask": image == k, "label": k} for k in range(3)],
    )
    for marks in (image, masked, path, str(path), masks, np.array(CLICKS), iter(CLICKS)):
        assert np.array_equal(saltree.label(h, marks), expected)


def test_the_transparent_pixels_of_a_layer_have_no_label(h, tmp_path):
    paints = np.array([[0, 0, 0, 255], [255, 255, 255, 255], [0, 0, 99, 128], [0] * 4], np.uint8)
    indices = np.full(TRUTH.shape, 3, np.uint8)
    for row, column, label in CLICKS:
        indices[row, column : column + 4] = label
    layer = paints[indices]
    layer[6, 5:9] = 1, 0, 0, 60  # a soft rim, whose color has been rounded
    Image.fromarray(layer).save(tmp_path / "layer.png")
    for marks in (layer, tmp_path / "layer.png"):
        assert agree(saltree.label(h, marks), np.array([0, 0xFFFFFF, 99])[TRUTH])
    palette = Image.fromarray(indices)
    palette.putpalette(paints[:, :3].tobytes())
    palette.save(tmp_path / "palette.png", transparency=3)
    assert agree(saltree.label(h, tmp_path / "palette.png"), TRUTH)


def test_255_is_void_or_a_label_as_one_says(h):
    image = np.full(TRUTH.shape, 255, np.uint8)
    for row, column, label in CLICKS:
        image[row, column] = label
    for ignored, expected in [(255, TRUTH), (-1, image)]:
        marks = saltree.LabelImage.read(image, ignore_values=ignored)
        assert agree(saltree.label(h, marks), expected)


def test_names_give_text_and_a_numbered_image(h):
    names = np.array(["wall", "red", "blue"])
    found, details = saltree.label(h, [(*c[:2], names[c[2]]) for c in CLICKS], return_details=True)
    assert np.array_equal(found, names[saltree.label(h, CLICKS)])
    assert details.image.names == {1: "blue", 2: "red", 3: "wall"}
    assert np.array_equal(details.image.values == 2, found == "red")
    assert np.array_equal(saltree.label(h, found), found)


@pytest.mark.parametrize("seed", range(6))
def test_a_marked_pixel_has_the_label_of_its_newest_mark(seed):
    random = np.random.default_rng(seed)
    photo = random.integers(0, 256, (30, 40, 3), np.uint8)
    h = saltree.bpt(photo, int(random.integers(1, 12)), working_size=[12, None][seed % 2])
    marks, expected = [], np.full((30, 40), -1)
    for label in random.integers(0, 1000, 12).tolist():
        row, left, right = random.integers(4), *sorted(random.integers(40, size=2))
        marks.append({"line": [(row, left), (row, right)], "label": label})
        expected[row, left : right + 1] = label
    found, details = saltree.label(h, marks, guide=photo, return_details=True)
    assert np.array_equal(found[expected >= 0], expected[expected >= 0])
    assert set(np.unique(found)) <= {mark["label"] for mark in marks}
    np.testing.assert_allclose(details.scores.sum(axis=1), 1, atol=1e-6)


def test_two_labels_in_one_leaf_share_it_by_distance():
    h = saltree.from_merges(np.zeros((1, 8)), [[0] * 6 + [1] * 2], [[0, 1]])
    found, details = saltree.label(h, [(0, 0, 4), (0, 3, 9)], return_details=True)
    assert found[0, :6].tolist() == [4, 4, 9, 9, 9, 9]
    np.testing.assert_allclose(details.scores[0], [1 / 3, 2 / 3])


def test_labels_follow_the_weights_of_the_edges():
    h = saltree.from_merges(np.zeros((1, 4)), [[0, 1, 2, 3]], [[0, 1], [2, 3], [4, 5]])
    for cut, expected in [((0, 1), [1, 2, 2, 2]), ((2, 3), [1, 1, 1, 2])]:
        nx.set_edge_attributes(h, 1.0, "weight")
        h.edges[cut]["weight"] = 0.0
        assert saltree.label(h, [(0, 0, 1), (0, 3, 2)])[0].tolist() == expected


def test_scores_paint_the_labels_and_inner_nodes_have_their_mean(h):
    found, details = saltree.label(h, CLICKS, return_details=True)
    painted = saltree.paint(h, details.scores, "leaves")
    assert np.array_equal(painted.argmax(axis=-1), found)
    np.testing.assert_allclose(details.scores, saltree.pool(h, painted), atol=1e-5)


def test_the_next_clicks_find_what_has_no_mark(h):
    clicks = CLICKS[:2]
    for _ in range(3):
        place = saltree.label(h, clicks, return_details=True)[1].next_click
        clicks = [*clicks, (*place, TRUTH[place])]
    assert agree(saltree.label(h, clicks), TRUTH)
    assert saltree.label(h, TRUTH, return_details=True)[1].next_click is None


def test_boxes_are_objects_and_the_rest_has_no_label_until_it_is_marked(h):
    boxes = [{"box": (22, 12, 59, 49), "label": 1}, {"box": (32, 72, 69, 109), "label": 2}]
    assert agree(saltree.label(h, boxes), np.where(TRUTH, TRUTH, -1))
    assert agree(saltree.label(h, [*boxes, CLICKS[1]]), np.where(TRUTH, TRUTH, -1))
    assert agree(saltree.label(h, [*boxes, CLICKS[0]]), TRUTH)


def test_an_inner_box_keeps_its_object_in_either_order():
    photo = PHOTO.copy()
    photo[34:46, 24:36] = 230, 210, 40
    h = saltree.object_tree(photo)
    boxes = [{"box": (33, 23, 47, 37), "label": 2}, {"box": (22, 12, 59, 49), "label": 1}]
    found = saltree.label(h, boxes)
    assert (found[40, 30], found[40, 17]) == (2, 1)
    assert np.array_equal(saltree.label(h, boxes[::-1]), found)


def test_a_subtree_has_no_label_outside():
    h = saltree.bpt(PHOTO, 20)
    node = min(h.cut(2), key=lambda part: h.nodes[part]["area"])
    inside = h.mask(node)
    assert np.array_equal(
        saltree.label(h.subtree(node), [(*np.argwhere(inside)[0], 0)]), inside - 1
    )


def test_a_guide_sharpens_the_edges():
    photo, truth = scene((40, 30), (50, 90), scale=4)
    h, clicks = saltree.bpt(photo, 20, working_size=60), [(4 * y, 4 * x, k) for y, x, k in CLICKS]
    coarse, fine = ((saltree.label(h, clicks, guide=g) != truth).sum() for g in (None, photo))
    assert fine < 0.7 * coarse


def test_an_example_labels_another_picture(h, moved, cue):
    found = saltree.label(moved, examples=[(h, TRUTH)])
    assert agree(found, MOVED_TRUTH)
    assert np.array_equal(saltree.label(moved, examples=cue), found)
    assert agree(saltree.label(saltree.bpt(MOVED), examples=[(PHOTO, TRUTH)]), MOVED_TRUTH)


def test_a_click_corrects_the_examples_and_can_bring_a_new_label(moved, cue):
    found = saltree.label(moved, [(60, 85, 7)], examples=cue)
    assert agree(found, np.where(MOVED_TRUTH == 1, 7, MOVED_TRUTH))


def test_a_new_name_beside_a_nameless_background_is_told_what_to_do(h):
    examples = [(h, saltree.LabelImage(TRUTH, {1: "red", 2: "blue"}))]
    assert saltree.label(h, [(5, 5, "red")], examples=examples)[5, 5] == 1
    with pytest.raises(OptionError, match=r"0 \(no name\), 1 \(red\), 2 \(blue\).*such as 3"):
        saltree.label(h, [(5, 5, "green")], examples=examples)


def test_one_name_is_one_label_whatever_its_number(h, moved):
    first = saltree.LabelImage(TRUTH, {0: "wall", 1: "red", 2: "blue"})
    second = saltree.LabelImage(2 - TRUTH, {2: "wall", 1: "red", 0: "blue"})
    names = np.array(["wall", "red", "blue"])
    examples = [(h, first), (h, second), (h, names[TRUTH])]
    assert agree(saltree.label(moved, [(5, 5, "wall")], examples=examples), names[MOVED_TRUTH])


def test_saliency_counts_as_far_as_it_told_in_the_example(h):
    def shift(saliency):
        example, other = h.copy(), h.copy()
        saltree.pool(example, saliency, name="decoder_saliency")
        cue, odds = Likeness.of([(example, TRUTH == 1)]), []
        for value in (0.0, 1.0):
            nx.set_node_attributes(other, value, "decoder_saliency")
            scores = cue(saltree.Regions(other))
            odds.append(np.log(scores[:, 1] / scores[:, 0]))
        return np.mean(odds[1] - odds[0])

    assert shift(TRUTH == 1) > 3
    assert shift(TRUTH != 1) < -3
    assert shift(np.full(TRUTH.shape, 0.5)) == pytest.approx(0, abs=1e-4)


def test_features_of_other_weights_are_made_anew_or_refused(moved, cue):
    other = copy.deepcopy(moved)
    saltree.score(other, np.random.default_rng(0).random((len(other), 128)), "noise")
    nx.set_node_attributes(other, dict(other.nodes(data="noise")), "compact")
    other.graph["weights_of"] = moved.graph["weights_of"] | {"compact": "other"}
    found, expected = (cue(saltree.Regions(each)) for each in (other, moved))
    np.testing.assert_allclose(found, expected, atol=0.01)

    graphs = [copy.deepcopy(other) for _ in "ab"]
    for graph, digest in zip(graphs, "ab", strict=True):
        nx.set_node_attributes(graph, dict(other.nodes(data="noise")), "dino")
        graph.graph["weights_of"] = {"dino": digest, "decoder_saliency": "dino"}
        graph.graph["decoder"] = "dino"
    with pytest.raises(CueError, match="different weights"):
        saltree.label(graphs[0], examples=[(graphs[1], MOVED_TRUTH)])


def test_likeness_is_an_ordinary_cue(cue, moved, tmp_path):
    saltree.check_cue(cue)
    model = saltree.models.get_model("soh", cue=saltree.cues.Likeness.of([(PHOTO, TRUTH == 1)]))
    saltree.save_model(model, tmp_path / "model.json")
    assert saltree.load_model(tmp_path / "model.json").cue == model.cue


def test_many_examples_keep_their_rare_labels(h, moved, monkeypatch):
    monkeypatch.setattr("saltree.cues.likeness._MOST_LEAVES", 24)
    cue = Likeness.of([(h, np.where(TRUTH == 2, -1, TRUTH))] * 20 + [(h, TRUTH)])
    assert len(cue.leaves) == 24
    assert agree(saltree.label(moved, examples=cue), MOVED_TRUTH)


@pytest.mark.parametrize(
    ("arguments", "error", "cause"),
    [
        ({}, OptionError, "nothing to label"),
        ({"marks": np.full(TRUTH.shape, -1)}, OptionError, "nothing to label"),
        ({"marks": [(0, 0, 1), (9, 9, "cup")]}, OptionError, "as an integer, such as 2"),
        ({"marks": np.where(TRUTH, TRUTH, 255).astype("u1")}, ImageError, "ignore_values=255"),
        ({"marks": {"point": (0, 0), "label": 1}}, OptionError, "a list"),
        ({"marks": TRUTH.T}, ImageError, "shape"),
        ({"marks": CLICKS, "reach": -1}, OptionError, "reach"),
        ({"examples": []}, OptionError, "two labels"),
        ({"examples": [(PHOTO, TRUTH * 0)]}, OptionError, "two labels"),
        ({"examples": (PHOTO, TRUTH)}, OptionError, "a list of"),
        ({"examples": [(PHOTO, TRUTH.T)]}, ImageError, "shape"),
    ],
)
def test_bad_input_is_named(h, arguments, error, cause):
    with pytest.raises(error, match=cause):
        saltree.label(h, **arguments)


def test_a_pyramid_is_refused():
    with pytest.raises(StructureError):
        saltree.label(saltree.pyramid(PHOTO), CLICKS)


def test_a_tiny_thing_in_an_example_labels_a_large_one(photo):
    def pasted(height, top, left):
        horse = Image.fromarray(~data.horse()).resize((height * 5 // 4, height))
        picture, mask = Image.fromarray(photo), Image.new("1", photo.shape[1::-1])
        picture.paste((60, 90, 160), (left, top), horse)
        mask.paste(horse, (left, top))
        return np.asarray(picture), np.asarray(mask)

    large, truth = pasted(80, 10, 10)
    found = saltree.label(saltree.object_tree(large), examples=[pasted(10, 170, 270)]) == 1
    assert (found & truth).sum() / (found | truth).sum() > 0.6
