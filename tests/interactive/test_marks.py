import json

import numpy as np
import pytest

import saltree
from saltree.errors import SaltreeError
from saltree.interactive.marks import grown_box, parse_marks, two_sided

SHAPE = (6, 8)


def pixels(mark):
    (parsed,) = parse_marks(json.loads(json.dumps([mark])), SHAPE)
    return parsed.pixels.tolist()


def test_each_kind_marks_its_own_pixels():
    assert pixels((1, 2.4, "sky")) == pixels({"point": (1, 2), "label": 0}) == [[1, 2]]
    assert pixels({"line": [(0, 0), (0, 2), (1, 2)], "label": 1}) == [
        [0, 0],
        [0, 1],
        [0, 2],
        [1, 2],
    ]
    assert pixels({"mask": np.eye(*SHAPE, 6, bool).tolist(), "label": 1}) == [[0, 6], [1, 7]]
    assert pixels({"labels": (np.eye(*SHAPE, 7, int) - 1).tolist()}) == [[0, 7]]


@pytest.mark.parametrize(
    ("mark", "cause"),
    [
        ((1, 2), "a mark is"),
        ([(0, 0), (1, 1), (2, 2)], "label is a name"),
        ({"point": [(0, 0), (1, 1)], "label": 1}, "a point is"),
        ({"line": (0, 1), "label": 1}, "a line is"),
        ({"line": [], "label": 1}, "a line is"),
        ({"line": [[(0, 0), (1, 1)], [(2, 2), (3, 3)]], "label": 1}, "a line is"),
        ({"line": [(0, 0)], "point": (0, 0), "label": 1}, "a mark is"),
        ({"point": (0, 0)}, "a mark is"),
        ((0, 0, -1), "from 0 up"),
        ((0, 0, 2**31), "from 0 up"),
        ((0, 0, 0.5), "from 0 up"),
        ((0, 0, ""), "a name"),
        ((6, 0, 1), "outside"),
        ((np.nan, 0, 1), "a point is"),
        ({"mask": np.ones((8, 6), bool), "label": 1}, "shape"),
        ({"labels": np.ones((8, 6), int)}, "shape"),
    ],
)
def test_a_mark_of_another_form_is_refused(mark, cause):
    with pytest.raises(SaltreeError, match=cause):
        parse_marks([mark], SHAPE)


def test_keywords_are_older_than_marks_and_only_the_newest_box_counts():
    marks = [{"box": (1, 1, 3, 3)}, (0, 0, False)]
    parsed = two_sided(SHAPE, marks, foreground=[(0, 0), (0, 2)], box=(0, 0, 2, 2))
    assert [(m.kind, m.label) for m in parsed] == [("line", True), ("box", True), ("point", False)]
    assert len(parsed[0].pixels) == 3
    assert parsed[1].box.tolist() == [1, 1, 3, 3]
    assert grown_box(parsed).tolist() == [0, 0, 3, 3]


@pytest.mark.parametrize("mark", [(0, 0, 2), (0, 0, "cup"), {"box": (0, 0, 2, 2), "label": False}])
def test_one_object_has_two_sides(mark):
    with pytest.raises(SaltreeError, match="label"):
        two_sided(SHAPE, [mark])


@pytest.mark.parametrize("side", [True, False])
def test_in_a_correction_the_newer_mark_wins(side):
    h = saltree.saliency(saltree.demo_photo()[::8, ::8], "soh", return_graph=True)[1]
    line = {"line": [(10, 10), (10, 30)], "label": side}
    assert saltree.correct(h, marks=[(10, 20, not side), line])[10, 20] == pytest.approx(int(side))
    assert saltree.correct(h, marks=[line, (10, 20, not side)])[10, 20] == pytest.approx(1 - side)
