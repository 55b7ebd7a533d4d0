import json
from dataclasses import MISSING, fields, is_dataclass, replace

import numpy as np
import pytest

import saltree
from saltree import cues
from saltree.errors import FormatError, OptionError, SaltreeError
from saltree.models import get_model

REQUIRED = {"cue": "area", "cues": ["area"], "backbone": np.asarray, "layer": "depth"}


def made(cls):
    required = (each.name for each in fields(cls) if each.default is MISSING)
    return cls(**{name: REQUIRED[name] for name in required if name in REQUIRED})


CHOSEN = [name for name in cues.__all__ if name != "Likeness"]  # whose fields are fitted
BUILT_IN = [made(cls) for name in CHOSEN if is_dataclass(cls := getattr(cues, name))]
FIELDS = [
    pytest.param(cue, each.name, id=f"{type(cue).__name__}.{each.name}")
    for cue in BUILT_IN
    for each in fields(cue)
]


@pytest.mark.parametrize(("cue", "name"), FIELDS)
def test_every_field_is_checked_and_named(cue, name):
    with pytest.raises(SaltreeError, match=name):
        replace(cue, **{name: object()})


@pytest.mark.parametrize(
    ("cls", "name", "value"),
    [
        (cues.RangeContrast, "radii", "x"),
        (cues.RangeContrast, "radii", []),
        (cues.RangeContrast, "radii", [0]),
        (cues.Ranked, "only", 3),
        (cues.Ranked, "only", "area"),
        (cues.Ranked, "only", [3]),
        (cues.Ancestral, "shares", [-1]),
        (cues.Ancestral, "shares", ["2"]),
        (cues.Normalized, "by_level", "no"),
        (cues.Normalized, "cue", None),
        (cues.Products, "cue", cues.Shape),
        (cues.Columns, "cues", ["area", None]),
        (cues.Objectness, "n_windows", 0),
        (cues.SOH, "center", np.nan),
    ],
)
def test_a_wrong_or_idle_value_is_refused(cls, name, value):
    with pytest.raises(SaltreeError, match=name):
        replace(made(cls), **{name: value})


def test_cues_are_values_that_a_later_change_of_a_list_leaves_alone():
    only = ["area"]
    first = cues.Columns([cues.Ancestral("area", only, np.array([0.5])), cues.RangeContrast([1])])
    only.clear()
    second = cues.Columns((cues.Ancestral("area", ("area",), (0.5,)), cues.RangeContrast((1.0,))))
    assert len({first, second}) == 1
    assert len(set(BUILT_IN)) == len(BUILT_IN)


def test_a_cue_of_given_scores_is_hashable(tree):
    cue = cues.Normalized(np.arange(len(tree)))
    assert cue in {cue}
    assert saltree.score(tree, cue)[[0, -2]].tolist() == [0, 1]


def test_a_model_file_with_a_wrong_field_names_it(tmp_path):
    path = tmp_path / "model.json"
    saltree.save_model(get_model("soh").replace(cue=cues.Normalized(cues.SOH())), path)
    text = json.dumps(json.loads(path.read_text()))
    path.write_text(text.replace('"by_level": false', '"by_level": "no"'))
    with pytest.raises(FormatError, match="by_level must be True or False"):
        saltree.load_model(path)


def test_the_wrapped_cues_are_no_options_of_a_model():
    model = get_model("soh").replace(cue=cues.Normalized("area"))
    assert model.replace(by_level=True).cue == cues.Normalized("area", by_level=True)
    assert model.replace(cue=cues.Normalized("border")).cue == cues.Normalized("border")
    with pytest.raises(OptionError, match="unknown option 'cues'"):
        model.replace(cue=cues.Columns(["area"])).replace(cues=["border"])


def test_values_that_a_model_file_of_format_1_can_hold_keep_their_meaning(tree):
    for odd, usual in [
        (cues.RangeContrast([1, 0.3, 1]), cues.RangeContrast([1, 0.3])),
        (cues.Ancestral("area", ["area", "area"], [2]), cues.Ancestral("area", None, [1])),
        (cues.Objectness(5000), cues.Objectness(4000)),
    ]:
        np.testing.assert_array_equal(
            saltree.score(tree, odd, "a"), saltree.score(tree, usual, "a")
        )
