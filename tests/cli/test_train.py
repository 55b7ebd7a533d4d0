import json
from pathlib import Path

from saltree.datasets import Annotations, write_coco
from saltree.metrics import read_mask


def test_train_with_an_own_cue_then_run_and_eval(cli):
    Path("my_cues.py").write_text("def redness(region):\n    return region.lab[1]\n")
    assert "held out" in cli("train images masks -o mine.json --cue my_cues:redness").out
    assert "pass it in --cue" in cli("run images -o maps --model mine.json").err
    assert cli("run images -o maps --model mine.json --cue my_cues.py:redness --jobs 2").status == 0
    scores = json.loads(cli("eval maps masks --images images --segments --json").out)
    assert scores["segment_f_of_mean_pr"] > 0.95


def test_mistakes_are_refused_before_training(cli):
    assert "ends in .json" in cli("train images masks -o images/a.png").err
    assert "No module named 'nowhere'" in cli("train images masks -o m.json --cue nowhere:x").err
    assert "unknown option 'size'" in cli("train images masks -o m.json --set size=3").err


def test_a_model_never_replaces_the_coco_file_that_it_learns_from(cli):
    masks = {path.name: read_mask(path) for path in Path("masks").iterdir()}
    write_coco("all.json", [Annotations.of_masks(k, v.shape, [v]) for k, v in masks.items()])
    before = Path("all.json").read_bytes()
    assert "would replace the input" in cli("train images all.json -o all.json --overwrite").err
    assert Path("all.json").read_bytes() == before


def test_a_cue_file_is_not_taken_for_another_module_of_its_name(cli):
    Path("json.py").write_text("def dumps(region):\n    return 1\n")
    assert "another module has" in cli("train images masks -o m.json --cue json.py:dumps").err
