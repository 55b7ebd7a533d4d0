import io
import pickle
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import saltree
from saltree.batch import plan_graphs, plan_maps
from saltree.errors import DatasetError, ImageError
from saltree.graph.operations.resample import at_working_size
from saltree.graph.regions import Regions
from saltree.image.working import WorkingPicture
from tests.pictures import flat, noise, scene

PLAIN = WorkingPicture.read(np.zeros((2, 3, 3), np.uint8), None)
DEPTH = np.array([[1, 2, np.nan], [4, 5, 6]])


def test_layers_are_read_only_float32():
    picture = replace(PLAIN, layers={"depth": DEPTH})
    assert picture.layers["depth"].dtype == np.float32
    assert not picture.layers["depth"].flags.writeable
    with pytest.raises(TypeError):
        picture.layers["other"] = DEPTH


def test_layers_are_part_of_equality_and_of_a_pickle():
    picture = replace(PLAIN, layers={"depth": DEPTH})
    assert pickle.loads(pickle.dumps(picture)) == picture
    assert picture != PLAIN
    assert picture != replace(PLAIN, layers={"depth": DEPTH + 1})


def test_a_smaller_working_size_averages_the_known_pixels():
    h = saltree.bpt(np.zeros((40, 40), np.uint8), n_regions=2)
    values = np.tile([[1.0, 3.0], [np.nan, 8.0]], (20, 20))
    h.graph["picture"] = replace(h.graph["picture"], layers={"depth": values})
    small = at_working_size(Regions(h), 20).picture.layers["depth"]
    assert np.array_equal(small, np.full((20, 20), 4))


PHOTO = saltree.demo_photo()


def jpeg(rgb, quality):
    Image.fromarray(rgb).save(file := io.BytesIO(), "JPEG", quality=quality)
    return file.getvalue()


@pytest.fixture(params=[(100, True), (100, False), (None, True)], ids=str)
def saved(request, tmp_path):
    size, auto_exposure = request.param
    _, h = saltree.saliency(
        PHOTO // 2, "soh", working_size=size, auto_exposure=auto_exposure, return_graph=True
    )
    saltree.save(h, tmp_path / "a.saltree")
    return saltree.load(tmp_path / "a.saltree")


def test_another_picture_of_its_size_is_no_guide(saved):
    for other in (PHOTO[:, ::-1], scene((400, 600))[0], np.zeros_like(PHOTO)):
        with pytest.raises(ImageError, match="not the picture that this graph was built from"):
            saltree.render(saved, guide=other)


def test_its_picture_is_a_guide_in_any_exposure_and_encoding(saved):
    expected = saltree.render(saved, guide=PHOTO // 2)
    for same in (PHOTO, PHOTO * np.uint16(16), jpeg(PHOTO, 20)):
        assert np.abs(saltree.render(saved, guide=same) - expected).mean() < 0.01
    for same in ((PHOTO / 255) ** 2, Image.fromarray(PHOTO).convert("L")):
        assert saved.picture.read_guide(same).shape == PHOTO.shape


def test_the_same_ground_with_the_object_elsewhere_is_another_picture():
    h = saltree.bpt(scene()[0], 5)
    with pytest.raises(ImageError, match="not the picture"):
        saltree.paint(h, "area", guide=scene(center=(0.5, 0.6))[0])
    assert saltree.paint(h, "area", guide=jpeg(scene(seed=1)[0], 50)).any()


def test_another_frame_of_a_fixed_camera_is_another_picture():
    first, second = PHOTO.copy(), PHOTO.copy()
    first[100:150, 50:100] = second[100:150, 200:250] = scene((50, 50))[0]
    with pytest.raises(ImageError, match="not the picture"):
        saltree.paint(saltree.bpt(first, 5), "area", guide=second)


def test_a_released_graph_knows_its_picture():
    folder, photo = Path(__file__).parents[1] / "released", PHOTO[::4, ::4]
    first, second = (saltree.load(folder / f"format-{k}.saltree") for k in (1, 2))
    assert saltree.paint(first, "area", guide=first.picture.rgb // 2).any()
    assert saltree.paint(second, "area", guide=jpeg(photo // 2, 80)).any()
    with pytest.raises(ImageError, match="not the picture"):
        saltree.paint(second, "area", guide=photo[:, ::-1])


def test_a_flat_picture_that_lost_its_noise_is_still_a_guide():
    assert saltree.paint(saltree.bpt(flat("wall"), 5), "area", guide=jpeg(flat("wall"), 10)).any()


def test_a_run_refuses_the_wrong_pictures_for_saved_graphs(tmp_path):
    for folder, rgb in {"right": PHOTO[::4, ::4], "wrong": PHOTO[::-4, ::4]}.items():
        (tmp_path / folder).mkdir()
        Image.fromarray(rgb).save(tmp_path / folder / "a.png")
    plan_graphs(tmp_path / "right", tmp_path / "graphs", model="soh").run()
    with pytest.raises(DatasetError, match=r"wrong.a\.png is not the picture"):
        plan_maps(tmp_path / "graphs", tmp_path / "maps", images=tmp_path / "wrong").run()


def test_a_builder_may_work_on_other_pixels_than_it_is_given():
    _, mask = scene()
    model = saltree.models.soh.replace(builder=lambda image: saltree.bpt(image.layers["mask"], 2))
    found, _ = saltree.saliency(noise(mask.shape), model, layers={"mask": mask}, return_graph=True)
    assert np.array_equal(found > 0.5, mask)
