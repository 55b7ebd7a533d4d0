"""Every model, on every builder that it takes, with the pictures that break similar tools."""

import multiprocessing
import os
import subprocess
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec

import numba
import numpy as np
import pytest
from PIL import Image

import saltree
from saltree.errors import LimitError
from tests import pictures

needs_deep = pytest.mark.skipif(not find_spec("onnx"), reason="needs the extra deep")
CASES = [
    *((model, tree) for model in ("soh", "hp", "logistic", "boosted") for tree in ("bpt", "ucm")),
    *(("compact", tree) for tree in ("object_tree", "bpt", "ucm")),
    ("soh", "pyramid"),
    ("logistic", "pyramid"),
    pytest.param("dino", "object_tree", marks=needs_deep),
    pytest.param("dino", "bpt", marks=needs_deep),
    pytest.param("dino", "ucm", marks=needs_deep),
]
FRAMED = np.pad(pictures.scene((20, 24))[0], ((9, 9), (9, 9), (0, 0)))


@pytest.mark.parametrize(("model", "hierarchy"), CASES)
def test_odd_pictures_give_a_valid_graph_and_a_finite_map(model, hierarchy):
    for picture in (*map(pictures.noise, [(1, 40), (40, 1), (2, 2), (3, 5)]), FRAMED):
        result, h = saltree.saliency(picture, model, hierarchy, return_graph=True)
        h.validate()
        assert (result.shape, result.dtype) == (picture.shape[:2], np.float32)
        assert 0 <= result.min() <= result.max() <= 1


@pytest.mark.parametrize(("model", "hierarchy"), CASES)
def test_nothing_stands_out_of_one_color(model, hierarchy):
    for shape in ((1, 1), (1, 30), (30, 41)):
        flat = np.full((*shape, 3), (200, 30, 90), np.uint8)
        assert not saltree.saliency(flat, model, hierarchy).any()


@pytest.mark.parametrize(("model", "hierarchy"), CASES)
def test_the_form_of_a_picture_does_not_change_its_map(model, hierarchy, scene, tmp_path):
    scene[:5] = 255
    hidden = np.dstack([scene, np.full(scene.shape[:2], 255, np.uint8)])
    hidden[:5] = (9, 99, 199, 0)
    Image.fromarray(hidden).save(tmp_path / "a.png")
    expected = saltree.saliency(scene, model, hierarchy)
    for form in (scene / 255, np.asfortranarray(scene), hidden, tmp_path / "a.png"):
        np.testing.assert_array_equal(saltree.saliency(form, model, hierarchy), expected)


def test_threads_give_the_maps_of_one_thread():
    calls = [
        (pictures.scene(seed=k)[0], m) for k in range(4) for m in ("boosted", "logistic", "hp")
    ]
    with ThreadPoolExecutor(6) as pool:
        together = list(pool.map(lambda call: saltree.saliency(*call), calls))
    np.testing.assert_array_equal(together, [saltree.saliency(*call) for call in calls])


@pytest.mark.skipif(sys.platform != "linux", reason="forks")
@pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")
def test_forked_workers_give_the_maps_of_their_parent(scene):
    calls = [(scene, model) for model in ("boosted", "logistic", "soh")]
    expected = [saltree.saliency(*call) for call in calls]
    with multiprocessing.get_context("fork").Pool(2) as pool:
        np.testing.assert_array_equal(
            pool.starmap_async(saltree.saliency, calls).get(120), expected
        )


@pytest.mark.parametrize("closer_look", [False, True])
def test_a_large_photo_keeps_its_edges_in_few_bytes_a_pixel(tmp_path, closer_look):
    picture, disc = pictures.scene((1800, 2400))
    Image.fromarray(picture).save(tmp_path / "a.bmp")
    saltree.saliency(picture[::4, ::4])  # compiles
    tracemalloc.start()
    result = saltree.saliency(tmp_path / "a.bmp", closer_look=closer_look)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 12 * disc.size + 40e6 * closer_look  # a tree of at most a megapixel
    _, h = saltree.saliency(picture, closer_look=False, return_graph=True)
    assert np.sum((result > 0.5) != disc) < np.sum((saltree.render(h) > 0.5) != disc) / 10


@pytest.mark.parametrize(
    "build",
    [saltree.ucm, saltree.gpb, lambda image, **size: saltree.bpt(image, start="pixels", **size)],
)
def test_too_many_working_pixels_are_refused(build):
    with pytest.raises(LimitError, match="5000 x 4000 pixels is past"):
        build(np.zeros((4000, 5000, 3), np.uint8), working_size=None)


@pytest.mark.skipif(
    not hasattr(numba.config, "CACHE_LOCATOR_CLASSES"), reason="needs a newer numba"
)
def test_no_writable_cache_folder_is_needed():
    code = (
        "import numpy, saltree.image as i; print(i.rgb_to_lab(numpy.zeros((1, 1, 3), 'u1')).size)"
    )
    # This leaves numba one place for its cache, which it then cannot create.
    places = {"NUMBA_CACHE_LOCATOR_CLASSES": "UserProvidedCacheLocator"}
    places["NUMBA_CACHE_DIR"] = f"{__file__}/cache"
    run = subprocess.run([sys.executable, "-c", code], env=os.environ | places, capture_output=True)
    assert run.stdout.strip() == b"3"
    assert run.stderr.count(b"compiling") == 1
