import numpy as np

import saltree
from tests import pictures


def test_two_clicks_choose_an_object():
    picture, mask = pictures.scene((120, 160))
    chosen = saltree.select(saltree.bpt(picture), [(60, 80, True), (5, 5, False)])
    assert chosen.dtype == np.float32
    assert ((chosen > 0.5) == mask).mean() > 0.95
