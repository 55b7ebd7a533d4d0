import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from saltree._internal.arrays import numbered


@given(arrays(float, array_shapes(min_dims=2), elements=st.sampled_from([-4, 0, 9, np.nan])))
def test_numbering_by_runs_agrees_with_numpy(values):
    for view in (values, values.T):
        distinct, numbers = np.unique(view, return_inverse=True)
        np.testing.assert_equal(numbered(view), (numbers.reshape(view.shape), distinct))
