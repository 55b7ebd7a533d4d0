"""The one value by which training and comparing name their data."""

import pickle
import shutil

import numpy as np
import pytest

import saltree
from saltree import Dataset
from saltree.errors import DatasetError, OptionError
from tests import pictures
from tests.mask_kinds import save

TRAINERS = {
    "train": lambda *data, **options: saltree.train(*data, cues=["lab"], products=1, **options),
    "head": lambda *data, **options: saltree.train_head("soh", *data, cues=["lab"], **options),
    "fusion": lambda *data, **options: saltree.train_fusion("soh", *data, steps=3, **options),
    "recipe": lambda *data, **options: saltree.batch.train_recipe("boosted", *data, **options),
}


@pytest.fixture
def folders(tmp_path):
    return pictures.write_data_set(tmp_path, 4)


def names(data):
    return "".join(example.name for example in data)


def test_it_is_a_sequence_whose_parts_are_data_sets(folders):
    data = Dataset(*folders)
    assert (names(data), names(data[::2]), data[-1].name) == ("abcd", "ac", "d")
    assert [names(part) for part in data.split(0.25)] == ["abd", "c"]
    assert [names(part) for part in data[1:].split(1)] == ["c", "bd"]
    assert names(Dataset(*folders, max_images=2)) == "ac"
    assert repr(data[:1]) == f"<Dataset of 1 from {folders[0]}, {folders[1]}>"


def test_an_example_reads_its_files_as_the_options_say(folders, tmp_path):
    depths = {name: pictures.noise((48, 64))[..., 0] // k for k, name in enumerate("abcd", 1)}
    for name, depth in depths.items():
        save(depth, tmp_path / "depth" / f"{name}_depth.png")
    data = Dataset(*folders, layers={"depth": tmp_path / "depth"}, object_values=0)
    for example in pickle.loads(pickle.dumps(data)):
        picture = example.read_image()
        np.testing.assert_array_equal(picture.rgb, saltree.read_image(example.image))
        np.testing.assert_array_equal(picture.layers["depth"], depths[example.name])
        np.testing.assert_equal(example.read_mask().objects, saltree.read_gray(example.mask) == 0)


def test_a_list_chooses_among_the_files_of_a_folder(folders):
    images, masks = folders
    assert names(Dataset([images / "d.png", images / "b.png"], masks)) == "db"
    assert names(Dataset(images, [masks / "c.png"])) == "c"
    (masks / "b.png").unlink()
    with pytest.raises(DatasetError, match=r"no mask in .* for 1 file.*b\.png"):
        Dataset(images, masks)


@pytest.mark.parametrize("train", TRAINERS.values(), ids=TRAINERS)
def test_each_trainer_takes_it_in_place_of_folders_and_their_options(train, folders):
    options = {"max_images": 3, "object_values": 0}
    first = train(Dataset(*folders, **options), jobs=1)
    second = train(*folders, jobs=1, **options)
    assert first.training == second.training
    assert (first.training["images"], first.training["validation"]["images"]) == (2, 1)
    with pytest.raises(OptionError, match="max_image"):
        train(*folders, max_image=3)


def test_a_part_is_compared_against_a_whole_folder_of_maps(folders):
    part = Dataset(*folders)[1::2]
    comparison = saltree.compare(part, methods={"true": folders[1], "soh": "soh"}, jobs=1)
    assert (comparison.images, comparison.summary("true")["mae"]) == (["b", "d"], 0)
    assert saltree.node_table(part, jobs=1).images == [str(each.image) for each in part]


def test_a_mask_without_its_picture_is_named_unless_the_comparison_is_partial(folders, tmp_path):
    (folders[0] / "b.png").unlink()
    with pytest.raises(DatasetError, match=r"no image in .* for 1 file.*b\.png"):
        saltree.compare(*folders, "soh")
    assert saltree.compare(*folders, "soh", partial=True, jobs=1).images == ["a", "c", "d"]
    maps = shutil.copytree(folders[1], tmp_path / "maps")
    with pytest.raises(DatasetError, match="no image in"):
        saltree.compare(*folders, [maps, "soh"], partial=True)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda data: saltree.train(data, ["lab"]), "pass what follows it by keyword"),
        (lambda data: saltree.train(data, max_images=2), "max_images= is an option of the Dataset"),
        (lambda data: saltree.train(data[:0]), "empty"),
        (lambda data: saltree.train(Dataset(None, data[0].mask)), "needs the pictures"),
        (lambda data: saltree.train(Dataset(data[0].image)), "need their masks"),
        (lambda data: saltree.compare(Dataset(data[0].image), methods="soh"), "pass masks="),
        (lambda data: Dataset(data[0].image, object_values=1), "need masks="),
        (lambda data: Dataset(None), "needs images="),
    ],
)
def test_what_cannot_be_used_is_refused(call, cause, folders):
    with pytest.raises((OptionError, DatasetError), match=cause):
        call(Dataset(*folders))
