"""One cut-out for each object, as arrays and as files."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import saltree
from saltree.batch import plan_maps
from saltree.errors import DatasetError, ImageError, OptionError
from saltree.image import to_bytes
from saltree.image.decode import decode

COLORS = (230, 40, 40), (40, 40, 230), (230, 230, 40)
SIDES = 40, 30, 24


@saltree.cue
def vivid(region):
    return float(np.hypot(*region.lab[1:]) > 20)


MODEL = saltree.models.soh.replace(cue=vivid, fusion="none")


def squares(count):
    picture = np.full((80, 200, 3), 90, np.uint8)
    for k in range(count):
        picture[20 : 20 + SIDES[k], 15 + 60 * k : 15 + 60 * k + SIDES[k]] = COLORS[k]
    return picture


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    saltree.write_png("photos/a.png", squares(3), dpi=254)


def run(folder="objects", **options):
    plan = plan_maps("photos", write_objects=folder, model=MODEL, **options)
    (result,) = plan.run(keep=True, jobs=1)
    return result


def files():
    return sorted(path.name for path in Path("objects/a").iterdir())


def test_each_cutout_holds_one_object_and_no_empty_border():
    _, h = saltree.saliency(squares(3), MODEL, return_graph=True)
    found = saltree.object_cutouts(squares(3), h)
    for rgba, color, side in zip(found, COLORS, SIDES, strict=True):
        assert rgba[..., 3].sum() / 255 == pytest.approx(side**2, rel=0.05)
        assert np.abs(rgba[rgba[..., 3] > 127][:, :3] - color).max() < 10
        assert all(np.rot90(rgba, k)[0, :, 3].any() for k in range(4))
    (first,) = saltree.object_cutouts(squares(3), h, 1)
    np.testing.assert_array_equal(first, found[0])
    (first,) = saltree.object_cutouts(squares(3), h, min_share=0.9)
    np.testing.assert_array_equal(first, found[0])
    with pytest.raises(ImageError, match="shape"):
        saltree.object_cutouts(squares(3)[1:], h)
    with pytest.raises(OptionError, match="n must"):
        saltree.object_cutouts(squares(3), h, 0)


def test_the_files_are_numbered_and_kept():
    assert list(run().outputs) == ["object1", "object2", "object3"]
    assert files() == ["1.png", "2.png", "3.png"]
    with Image.open("objects/a/2.png") as written:
        assert written.info.keys() == {"dpi", "saltree", "srgb"}
    again = run()
    assert not again.is_new
    assert again.outputs["object3"] == Path("objects/a/3.png")


@pytest.mark.parametrize("name", ["1.png", "3.png"])
def test_a_missing_file_is_made_again(name):
    run()
    Path("objects/a", name).unlink()
    assert run().is_new
    assert files() == ["1.png", "2.png", "3.png"]


@pytest.mark.parametrize("count", [0, 1])
def test_objects_that_are_gone_leave_no_file(count):
    run()
    saltree.write_png("photos/a.png", squares(count))
    result = run()
    assert (len(files()), len(result.outputs), result.is_empty) == (count, count, not count)


def test_no_other_file_is_lost():
    saltree.write_png("objects/a/2.png", squares(1))
    with pytest.raises(DatasetError, match=r"2\.png"):
        run()
    assert files() == ["2.png"]


@pytest.mark.parametrize("overwrite", [False, True])
def test_a_users_numbered_files_neither_block_a_run_nor_go(overwrite):
    run()
    Image.fromarray(squares(1)).save("objects/a/2024.png")
    shutil.copy("objects/a/1.png", "objects/a/7.png")
    assert not run(overwrite=overwrite).is_new
    saltree.write_png("photos/a.png", squares(1))
    assert list(run(overwrite=overwrite).outputs) == ["object1"]
    assert files() == ["1.png", "2024.png", "7.png"]


def test_no_input_is_replaced():
    saltree.write_png("photos/a/2.png", squares(1))
    with pytest.raises(DatasetError, match="the input"):
        run("photos", overwrite=True)


def test_results_inside_the_input_folder_are_no_inputs():
    run("photos/objects")
    assert not run("photos/objects").is_new


def test_objects_are_no_photos_to_another_run_even_if_their_photo_is_gone():
    saltree.write_png("photos/b.png", squares(1))
    plan_maps("photos", write_objects="photos/objects", model=MODEL).run()
    Path("photos/b.png").unlink()
    plan = plan_maps("photos", write_cutouts="photos/cutouts")
    assert plan.sources == [Path("photos/a.png")]
    assert len(plan.passed_over) == 4
    assert len(plan_maps("photos/objects", "maps")) == 4


def test_results_move_with_their_picture():
    run()
    shutil.move("photos/a.png", "a.png")
    plan = plan_maps("a.png", write_objects="objects", model=MODEL)
    assert not plan.run(keep=True, jobs=1)[0].is_new
    Path("objects/a/3.png").unlink()
    assert plan.run(keep=True, jobs=1)[0].is_new


def test_all_results_of_a_picture_that_is_already_cut_out_keep_what_is_visible():
    picture = squares(3)
    visible = (picture != 90).any(axis=2)
    picture[:, 70:] = 255  # only the first square is salient
    Image.fromarray(np.dstack([picture, visible * np.uint8(255)])).save("photos/a.png")
    outputs = run(write_masks="masks", write_cutouts="cutouts", write_crops="crops").outputs
    np.testing.assert_array_equal(saltree.read_gray(outputs["mask"]), visible)
    for role in ("cutout", "crop"):
        with Image.open(outputs[role]) as written:
            assert np.count_nonzero(written.getchannel("A")) == visible.sum()


def test_a_crop_is_made_again_for_another_aspect():
    for aspect, width in (("1:1", 80), ("2:1", 160)):
        plan_maps("photos", write_crops="crops", aspect=aspect, model=MODEL).run(keep=True)
        assert saltree.read_image("crops/a.png").shape == (80, width, 3)
        assert saltree.image.read_dpi("crops/a.png") == (254, 254)


@pytest.mark.parametrize("has_alpha", [False, True])
def test_all_results_come_from_one_decoding(monkeypatch, has_alpha):
    picture = squares(3)
    if has_alpha:
        picture = np.dstack([picture, np.full((80, 200), 255, np.uint8)])
        picture[:24, :, 3] = 0
    saltree.write_png("photos/a.png", picture, overwrite=True)
    levels, h = saltree.saliency("photos/a.png", MODEL, return_graph=True)
    expected = {
        "cutout": saltree.cutout("photos/a.png", to_bytes(levels), refine=True),
        "crop": saltree.crop("photos/a.png", levels > 0.5),
        "object1": saltree.object_cutouts("photos/a.png", h)[0],
    }
    decoded = []
    monkeypatch.setattr(
        "saltree.image.picture.decode", lambda *a, **k: decoded.append(a) or decode(*a, **k)
    )
    outputs = run(output="maps", write_cutouts="cutouts", write_crops="crops").outputs
    assert len(decoded) == 1
    for role, pixels in expected.items():
        with Image.open(outputs[role]) as written:
            np.testing.assert_array_equal(written, pixels)
