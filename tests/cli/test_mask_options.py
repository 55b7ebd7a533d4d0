import json
from pathlib import Path

import numpy as np
from PIL import Image

from tests.mask_kinds import save


def test_trimaps_are_scored_and_learned_once_options_say_what_they_mean(cli):
    for path in Path("masks").iterdir():
        mask = np.asarray(Image.open(path))
        trimap = np.where(mask, 1, 2).astype(np.uint8)
        trimap[:4] = 3
        save(trimap, Path("trimaps", path.name))
        save((mask | (trimap == 3)).repeat(2, axis=0), Path("maps", f"{path.stem}_sal.png"))
    values = "--object-values 1 --ignore-values 3-5"
    for command in ("eval maps trimaps --resize --json", "train images trimaps -o m.json"):
        refused = cli(command)
        assert refused.status == 1
        assert "holds 1, 2, 3, so any" in refused.err
        assert "--object-values and --ignore-values" in refused.err
        assert cli(f"{command} {values}").status == 0
    assert json.loads(cli(f"eval maps trimaps --resize --json {values}").out)["max_f"] == 1
    assert "--resize resizes" in cli(f"eval maps trimaps {values}").err


def test_a_refusal_spells_out_the_option_for_each_reading(cli):
    save(np.uint8([[0, 21, 255]]), Path("ranks/a.png"))
    refused = cli("eval ranks ranks")
    assert "--object-values 1-254 and --ignore-values 255" in refused.err
    assert "--object-values 129-255" in refused.err
    assert (
        "no label is named 'red'; give numbers" in cli("eval ranks ranks --object-values red").err
    )
