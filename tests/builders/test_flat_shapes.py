"""Leaves of the object tree that follow what stands out from a flat color."""

import io

import matplotlib
import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont
from scipy import ndimage
from skimage.measure import label

import saltree
from saltree.builders.object_shapes import FlatShapes
from saltree.builders.segmenters.watershed import basins
from saltree.errors import OptionError
from saltree.graph.arrays.partition import Cracks
from saltree.image.working import WorkingPicture
from saltree.models import get_model

FONT = f"{matplotlib.get_data_path()}/fonts/ttf/DejaVuSans.ttf"


def lettering(pen, side):
    for line, text in enumerate(["Quiet fjords", "& 48 geese"], 1):
        pen.text((side // 12, line * side // 4), text, 255, ImageFont.truetype(FONT, side // 8))


def lines(pen, side):
    pen.ellipse(np.multiply([0.2, 0.15, 0.7, 0.6], side).tolist(), outline=255, width=6)
    pen.line(np.multiply([0.1, 0.9, 0.5, 0.4, 0.9, 0.8, 0.8, 0.1], side).tolist(), 255, 6)


def triangles(pen, side):
    for place in np.ndindex(8, 8):
        pen.regular_polygon((*(side * (np.array(place) + 1) / 9), side / 30), 3, sum(place), 255)


def drawn(draw, side, quality=None):
    """Draw at twice the size. Return the picture and the alpha of its ink."""
    alpha = Image.new("L", (2 * side, 2 * side))
    draw(ImageDraw.Draw(alpha), 2 * side)
    picture, alpha = Image.new("RGB", (side, side), (240, 225, 190)), alpha.reduce(2)
    picture.paste((30, 70, 140), mask=alpha)
    if quality:
        picture.save(file := io.BytesIO(), "JPEG", quality=quality)
        picture = Image.open(file)
    return np.asarray(picture), np.asarray(alpha) / 255


def best_cut(rgb, alpha, **options):
    """Return the shares of the ink and of the ground that the best leaves keep."""
    h = saltree.object_tree(rgb, 200, **options)
    chosen = saltree.upper_bound(h, alpha > 0.5).leaves
    cut = saltree.paint(h, {leaf: leaf in chosen for leaf in h.leaves}, "leaves", guide=rgb)
    return np.average(cut, weights=alpha), cut[alpha == 0].mean()


@pytest.mark.parametrize("draw", [lettering, lines, triangles])
@pytest.mark.parametrize(
    ("side", "quality", "plain_edges"), [(300, 75, False), (1200, None, False), (700, 75, True)]
)
def test_the_best_leaves_keep_the_ink_and_drop_the_ground(draw, side, quality, plain_edges):
    ink, ground = best_cut(*drawn(draw, side, quality), plain_edges=plain_edges, flat_shapes=True)
    assert ink >= 0.95
    assert ground <= 0.02


def test_it_is_off_unless_asked_for():
    assert best_cut(*drawn(lines, 1200))[0] < 0.8


@pytest.mark.parametrize("seed", range(5))
def test_the_outlines_are_those_of_the_ink(seed):
    random = np.random.default_rng(seed)
    ink = random.random(random.integers(20, 150, 2)) < 0.1
    ink[::2] = False  # so that no two pixels touch at a corner
    picture = WorkingPicture.read(np.uint8(np.where(ink, 20, 220)), None)
    shapes, cracks = (
        FlatShapes.find(picture),
        Cracks.find(np.arange(ink.size).reshape(ink.shape), picture.grid),
    )
    assert np.array_equal(shapes.zones > 0, ink)
    assert np.array_equal(
        shapes.crossed_by(cracks), ink.take(cracks.before) != ink.take(cracks.after)
    )


def test_nothing_stands_out_from_noise_a_slope_or_a_faint_stain():
    noise = np.random.default_rng(0).integers(256, size=(96, 96, 3))
    slope, stain = np.tile(np.linspace(0, 255, 96), (96, 1)), 200 + 8 * np.eye(96)
    for tones in (noise, slope, stain):
        shapes = FlatShapes.find(WorkingPicture.read(np.uint8(tones), None))
        assert not shapes.zones.any()
        assert not shapes.outlines.any()


@pytest.mark.parametrize("seed", range(5))
def test_zones_are_flooded_as_if_each_were_alone(seed):
    random = np.random.default_rng(seed)
    relief = random.permutation(30 * 40).reshape(30, 40) / np.float32(64)
    zones = np.uint8(ndimage.median_filter(random.integers(3, size=relief.shape), 3))
    found = basins(relief, zones)
    assert label(found + 1, connectivity=1).max() == found.max() + 1
    assert len(set(zip(found.flat, zones.flat, strict=True))) == found.max() + 1
    for zone in range(3):
        own, alone = (
            found[zones == zone],
            basins(np.where(zones == zone, relief, 99))[zones == zone],
        )
        assert len(set(zip(own, alone, strict=True))) == len(set(own)) == len(set(alone))


@pytest.mark.parametrize("shape", [(1, 1), (1, 90), (90, 1), (47, 48), (3, 500)])
def test_any_picture_gives_a_tree_of_connected_leaves(shape):
    dots = np.uint8(255 * (np.random.default_rng(0).random(shape) < 0.2))
    h = saltree.object_tree(dots, 30, flat_shapes=True)
    h.validate()
    assert {ndimage.label(h.mask(leaf))[1] for leaf in h.leaves} == {1}


def test_the_objects_of_a_photo_stay_nodes(photo):
    usual, h = (saltree.object_tree(photo, 200, flat_shapes=each) for each in (False, True))
    subject = saltree.saliency(photo) > 0.5
    before, after = (saltree.upper_bound(each, subject).node_iou for each in (usual, h))
    assert after > before - 0.02


def test_models_records_and_closer_looks_keep_the_option(tmp_path):
    rgb, _ = drawn(lines, 300)
    saltree.save_model(get_model("compact").replace(flat_shapes=True), tmp_path / "model.json")
    _, h = saltree.saliency(rgb, tmp_path / "model.json", return_graph=True)
    assert saltree.look_closer(h, rgb, (50, 50, 150, 150)).graph["builder"]["flat_shapes"]
    assert "flat_shapes" not in saltree.object_tree(rgb, 5).graph["builder"]
    with pytest.raises(OptionError, match="flat_shapes"):
        saltree.object_tree(rgb, flat_shapes="yes")
