import numpy as np
import pytest

from saltree.errors import ImageError
from saltree.metrics import binarize

LEVELS = np.uint8([[10, 30, 220, 250]])


@pytest.mark.parametrize(
    "saliency", [LEVELS, LEVELS / 255, LEVELS * np.uint16(257), LEVELS > 99, [[0, 0, 1, 1]]]
)
def test_a_map_of_any_type_has_the_same_bright_class(saliency):
    assert binarize(saliency).tolist() == [[False, False, True, True]]


@pytest.mark.parametrize(
    "wrong", [LEVELS * 0.99, LEVELS.astype(int) - 20, LEVELS * np.nan, LEVELS // 30, "a.png"]
)
def test_what_is_no_map_is_refused(wrong):
    with pytest.raises(ImageError, match="map"):
        binarize(wrong)
