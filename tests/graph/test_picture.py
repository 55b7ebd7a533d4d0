import pickle
from dataclasses import replace

import numpy as np
import pytest

import saltree
from saltree.graph.operations.resample import at_working_size
from saltree.graph.regions import Regions
from saltree.image.working import WorkingPicture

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
