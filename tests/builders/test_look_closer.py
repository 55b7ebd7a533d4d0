"""Object trees that are finer in a box, and the models that choose such boxes."""

import networkx as nx
import numpy as np
import pytest
from PIL import Image, ImageDraw

import saltree
from saltree.backbones import Network
from saltree.builders import ObjectTree
from saltree.errors import ImageError, OptionError
from saltree.models import get_model


def creatures(shape, corners, side):
    """Return red bodies with a head and legs on a gray slope, and their mask."""
    body = Image.new("L", (100, 100))
    draw = ImageDraw.Draw(body)
    draw.ellipse((0, 25, 80, 70), 255)
    draw.ellipse((62, 0, 99, 42), 255)
    for x in (15, 38, 62):
        draw.line((x, 55, x, 99), 255, 9)
    mask = np.zeros(shape, bool)
    for top, left in corners:
        mask[top : top + side, left : left + side] = np.asarray(body.resize((side, side))) > 127
    rgb = np.empty((*shape, 3), np.uint8)
    rgb[:] = np.linspace(150, 210, shape[0])[:, None, None]
    rgb[mask] = 170, 40, 30
    return rgb + np.random.default_rng(0).integers(0, 6, rgb.shape, np.uint8), mask


def iou(saliency, mask):
    return np.sum((saliency > 0.5) & mask) / np.sum((saliency > 0.5) | mask)


@pytest.fixture(scope="module")
def photo():
    return saltree.demo_photo()[::2, ::2].copy()


@pytest.fixture(scope="module")
def tree(photo):
    return saltree.object_tree(photo, 40, plain_edges=False)


def test_a_box_in_twelve_megapixels_gives_about_what_a_crop_gives():
    rgb, mask = creatures((3000, 4000), [(2000, 900)], 120)
    box, part, compact = (2000, 900, 2120, 1020), np.s_[1940:2180, 840:1080], get_model()
    of_crop = saltree.select(compact(compact.builder(rgb[part])), box=(60, 60, 180, 180))
    h = compact(saltree.look_closer(compact.builder(rgb), rgb, box))
    assert iou(saltree.select(h, box=box, guide=rgb), mask) > iou(of_crop, mask[part]) - 0.05
    assert iou(saltree.render(h, guide=rgb), mask) > 0.9


@pytest.mark.parametrize("seed", range(4))
def test_any_box_gets_more_leaves_in_an_ordinary_graph(tree, photo, seed):
    rng = np.random.default_rng(seed)
    start = rng.integers(-10, (160, 260))
    box = (*start, *(start + rng.integers(30, 70, 2)))
    h = saltree.look_closer(tree, photo, box)
    h.validate()
    part = tuple(map(slice, start.clip(0), box[2:]))
    assert len(np.unique(h.labels[part])) > 1.5 * len(np.unique(tree.labels[part]))
    assert 40 < len(h.leaves) <= 80
    assert h.graph["builder"] == tree.graph["builder"]
    assert h.nodes[0].keys() == tree.nodes[0].keys()
    assert saltree.saliency(h, "soh").shape == photo.shape[:2]


def test_the_features_in_a_box_are_those_of_the_crop(tree, photo):
    h = saltree.look_closer(tree, photo, (120, 165, 160, 205))
    ((top, left, bottom, right),) = h.graph["looks"]
    part = np.s_[top:bottom, left:right]
    crop = saltree.object_tree(h.picture.rgb[part], 1, auto_exposure=False).nodes[0]["compact"]
    new, old = (saltree.paint(g, "compact", "leaves")[part].mean((0, 1)) for g in (h, tree))
    assert np.linalg.norm(new - crop) < 0.5 * np.linalg.norm(old - crop)


def test_boxes_add_up_in_any_order_and_through_a_file(tree, photo, tmp_path):
    boxes = [(120, 165, 160, 205), (20, 90, 140, 210)]
    saltree.save(saltree.look_closer(tree, photo, boxes[0]), tmp_path / "h.saltree")
    saved = saltree.load(tmp_path / "h.saltree")
    in_turn = saltree.look_closer(saved, photo, boxes[::-1])
    at_once = saltree.look_closer(tree, photo, np.array(boxes))
    assert len(at_once.graph["looks"]) == 2
    np.testing.assert_array_equal(in_turn.labels, at_once.labels)
    assert nx.utils.edges_equal(in_turn.edges, at_once.edges)
    saltree.export(at_once, tmp_path / "h.graphml")
    assert len(nx.read_graphml(tmp_path / "h.graphml")) == len(at_once)


def test_the_layers_stay(photo):
    depth = np.indices(photo.shape[:2])[1] / 300
    h = saltree.object_tree(photo, 20, working_size=100, layers={"depth": depth})
    closer = saltree.look_closer(h, photo, (120, 165, 160, 205))
    assert closer.picture.grid.working_shape == photo.shape[:2]
    np.testing.assert_allclose(closer.picture.layers["depth"], depth, atol=0.01)


def test_what_cannot_be_looked_at_is_refused(tree, photo):
    for box in [(1, 2, 3), (50, 50, 40, 60), (900, 0, 950, 9), [(1, 2, 30, 40), (1, 2)], [], None]:
        with pytest.raises(OptionError, match="top, left, bottom, right"):
            saltree.look_closer(tree, photo, box)
    with pytest.raises(ImageError, match="not the picture"):
        saltree.look_closer(tree, photo[::-1], (0, 0, 1, 1))
    other = saltree.bpt(photo, 5)
    with pytest.raises(OptionError, match="builder="):
        saltree.look_closer(other, photo, (0, 0, 1, 1))
    saltree.look_closer(other, photo, (0, 0, 1, 1), builder=ObjectTree(5)).validate()


@pytest.mark.parametrize(("side", "n_looks"), [(50, 2), (270, 1)])
def test_a_model_looks_again_only_at_a_small_subject(side, n_looks, monkeypatch):
    seen, decode = [], Network.__call__
    monkeypatch.setattr(Network, "__call__", lambda *given: seen.append(1) or decode(*given))
    rgb, mask = creatures((300, 400), [(20, 100)], side)
    saliency, h = saltree.saliency(rgb, closer_look="any_size", return_graph=True)
    assert len(seen) == n_looks == 1 + len(h.graph.get("looks", ()))
    assert iou(saliency, mask) > 0.9
    np.testing.assert_array_equal(saltree.render(h), saliency)


@pytest.mark.parametrize("is_upright", [False, True])
def test_a_model_finds_the_subjects_of_a_panorama(is_upright):
    shape, corners = (160, 2400), [(30, 200), (40, 1290), (20, 2100)]
    if is_upright:
        shape, corners = shape[::-1], [corner[::-1] for corner in corners]
    rgb, mask = creatures(shape, corners, 90)
    assert iou(saltree.saliency(rgb, closer_look="any_size"), mask) > 0.85


@pytest.mark.parametrize("shape", [(1, 1), (1, 4), (3000, 1), (64, 64)])
def test_a_blank_picture_of_any_shape_stays_empty(shape):
    assert not saltree.saliency(np.zeros(shape), closer_look="any_size").any()


def test_the_setting_is_saved_and_survives_other_changes(tmp_path):
    saltree.save_model(get_model(closer_look="any_size").replace(n_regions=9), tmp_path / "m.json")
    assert saltree.load_model(tmp_path / "m.json").closer_look == "any_size"


def test_a_share_of_the_picture_is_within_a_box_a_share_of_that(tree, photo):
    h = saltree.look_closer(tree, photo, (120, 165, 160, 205))
    ((top, left, bottom, right),) = h.graph["looks"]
    found = saltree.score(h, saltree.cues.Ancestral("area", shares=(0.05,)), "above").ravel()
    for node, least in (
        (h.labels[140, 185], 0.05 * (bottom - top) * (right - left)),
        (h.labels[5, 5], 0.05 * 200 * 300),
    ):
        areas = [h.nodes[each]["area"] for each in (node, *nx.ancestors(h.tree, node))]
        assert found[node] == min(area for area in areas if area >= least)


def test_a_picture_of_other_colors_guides_edges_but_is_not_built_on(tmp_path):
    photo, box = saltree.demo_photo()[::2, ::2], (110, 160, 165, 210)
    h = saltree.models.soh(saltree.object_tree(photo, 10, working_size=100))
    for changed in (photo[..., ::-1], photo[..., 1]):
        assert saltree.render(h, guide=changed).shape == photo.shape[:2]
        with pytest.raises(ImageError, match="other colors"):
            saltree.look_closer(h, changed, box)
    Image.fromarray(photo).save(tmp_path / "photo.jpg")
    for same in (tmp_path / "photo.jpg", photo // 2):
        closer = saltree.look_closer(h, same, box)
        assert closer.nodes[closer.root]["lab"] == pytest.approx(h.nodes[h.root]["lab"], abs=2)
