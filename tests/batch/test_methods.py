from pathlib import Path

import numpy as np
import pytest
from sklearn.model_selection import ParameterGrid

import saltree
from saltree.errors import DatasetError, OptionError
from saltree.models import get_model, hp

pytestmark = pytest.mark.usefixtures("data")


def test_a_grid_of_options_and_changed_copies_score_alike():
    grid = ParameterGrid({"levels": [2, 5], "fusion": ["mean", "bp"]})
    by_options = saltree.compare("images", "masks", grid, model="hp")
    by_copies = saltree.compare("images", "masks", [hp.replace(**each) for each in grid])
    assert by_options.methods[1] == "fusion=mean, levels=5"
    assert by_copies.methods[1] == "hp (fusion=mean, levels=5)"
    first, second = (
        [each.summary(m)["mae"] for m in each.methods] for each in (by_options, by_copies)
    )
    assert first == second
    assert len(set(first)) == 4
    with pytest.raises(OptionError, match="levels= is given for all"):
        saltree.compare("images", "masks", grid, model="hp", levels=3)


def test_models_and_numbers_name_methods():
    comparison = saltree.compare("images", "masks", {3: hp.replace(levels=3), 6: hp})
    named = saltree.compare("images", "masks", [hp, "hp"])
    assert named.methods == ["hp", "hp'"]
    assert comparison.summary(6) == named.summary("hp") == named.summary("hp'")
    assert comparison.difference(6, 3)["mae"].value != 0


def test_a_trained_cue_is_refused_and_the_changed_copy_ties():
    model = get_model("boosted")
    with pytest.raises(OptionError, match=r"replace\(cue="):
        saltree.compare("images", "masks", ["boosted", model.cue * 1])
    comparison = saltree.compare("images", "masks", [model, model.replace(cue=model.cue * 1)])
    assert comparison.methods == ["boosted", "boosted * 1"]
    assert {each.value for each in comparison.difference(comparison.methods[1]).values()} == {0}


def test_lists_of_files_pair_by_name_and_choose_the_images():
    whole = saltree.compare("images", "masks", "soh").per_image("soh")["mae"]
    saltree.batch.plan_maps("images", "maps", model="soh").run()
    images, masks = ["images/c.png", "images/a.png"], [Path("masks/a.png"), Path("masks/c.png")]
    for given in (
        (images, masks, "soh"),
        (images, "masks", "soh"),
        ("images", iter(masks), "soh"),
        (None, masks, {"soh": ["maps/c.png", "maps/a.png"]}),
    ):
        comparison = saltree.compare(*given)
        order = np.argsort(comparison.images)
        np.testing.assert_array_equal(comparison.per_image("soh")["mae"][order], whole[[0, 2]])
    with pytest.raises(DatasetError, match=r"no such file.*d\.png"):
        saltree.compare(["images/d.png"], "masks", "soh")
    with pytest.raises(DatasetError, match="no mask"):
        saltree.compare(["images/a.png", "images/b.png"], masks, "soh")


def test_names_say_what_ran():
    with pytest.raises(OptionError, match="levels= is given for all"):
        saltree.compare("images", "masks", [hp.replace(levels=2), hp], levels=4)
    cues = [saltree.cues.CenterPrior(), saltree.cues.CenterPrior(0.2)]
    assert "radius=0.2" in saltree.compare("images", "masks", cues).methods[1]
