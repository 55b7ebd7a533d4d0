"""The measurements of a label image, against its pixels."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from saltree.graph.arrays.partition import Partition
from tests.pictures import trees


@given(trees(), st.integers(1, 5))
def test_merged_regions_measure_as_their_pixels_do(h, count):
    fine = Partition.measure(h.picture, h.graph["labels"].layers[0])
    owner = np.arange(len(fine)) % count
    merged, measured = fine.merged(owner), Partition.measure(h.picture, owner[fine.labels])
    np.testing.assert_array_equal(merged.labels, measured.labels)
    for part in ("moments", "cracks", "boundaries"):
        for found, expected in zip(getattr(merged, part), getattr(measured, part), strict=True):
            np.testing.assert_allclose(found, expected, atol=1e-9)
