import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import saltree
from tests import pictures
from tests.image.test_exposure import deep_png


def read(path):
    with Image.open(path) as picture:
        return np.asarray(picture)


def written(folder):
    return sorted(path.relative_to(folder).as_posix() for path in Path(folder).rglob("*.*"))


def test_run_then_eval(cli):
    assert cli("run images -o maps --model soh").status == 0
    scores = json.loads(cli("eval maps masks --json").out)
    assert scores["images"] == 3
    assert scores["max_f"] > 0.98
    assert f"{scores['mae']:.4f}" in cli("eval maps masks").out


def test_run_passes_its_options_on(cli):
    cli("run images/a.png -o maps --model hp --fusion lbp --n-regions 20 --set levels=20,4")
    expected = saltree.saliency("images/a.png", "hp", fusion="lbp", n_regions=20, levels=[20, 4])
    np.testing.assert_array_equal(read("maps/a.png"), np.rint(expected * 255))


def test_masks_and_cutouts(cli):
    cli("run images/a.png -o maps --model soh --write-masks binary --write-cutouts cut")
    picture, disc = pictures.scene()
    mask, cut = read("binary/a.png"), read("cut/a.png")
    assert np.mean(mask != disc * 255) < 0.01
    np.testing.assert_array_equal(cut, saltree.cutout(picture, read("maps/a.png"), refine=True))
    assert pictures.outline_error(cut[..., 3] > 127, disc) <= 1


def test_objects_and_crops(cli):
    result = cli("run images/a.png --model soh --write-objects each --write-crops c --aspect 2:1")
    assert "1 of 1 sets of objects" in result.out
    assert read("each/a/1.png").shape[2] == 4
    assert read("c/a.png").shape == (28, 55, 3)
    cli("run images/a.png --model soh --write-crops c --margin 0")
    assert read("c/a.png").shape == (23, 23, 3)
    assert "--write-crops" in cli("run images -o maps --aspect 2:1").err
    assert "--aspect is width" in cli("run images --write-crops c --aspect wide").err


def test_workers_write_the_same_bytes(cli):
    cli("run images -o one --jobs 1")
    cli("run images -o two --jobs 2")
    assert all(
        Path("one", n).read_bytes() == Path("two", n).read_bytes() for n in written("images")
    )


def test_a_bad_file_costs_only_itself(cli):
    Path("images/b.png").write_text("not a picture")
    result = cli("run images -o maps")
    assert result.status == 1
    assert "b.png: not an image" in result.err
    assert written("maps") == ["a.png", "c.png"]


def test_clashing_names_each_keep_a_result(cli):
    Path("images/sub").mkdir()
    for name in ("a.JPG", "sub/a.png", "é b.png", "._a.jpg", "Thumbs.db"):
        shutil.copy("images/a.png", Path("images", name))
    for _ in range(2):  # the second run must not take the first one's maps for input
        assert cli("run images -o images/maps").status == 0
    expected = ["a.JPG.png", "a.png.png", "b.png", "c.png", "sub/a.png", "é b.png"]
    assert written("images/maps") == expected


def test_inputs_are_never_overwritten(cli):
    before = Path("images/a.png").read_bytes()
    assert "would replace the input" in cli("run images -o images").err
    assert Path("images/a.png").read_bytes() == before


def test_eval_names_what_is_missing_or_of_another_size(cli):
    cli("run images/a.png images/b.png -o maps")
    assert "no map in maps for 1 file(s): masks/c.png" in cli("eval maps masks").err
    assert json.loads(cli("eval maps masks --partial --json").out)["images"] == 2
    Image.new("L", (5, 5)).save("maps/c.png")
    assert "maps/c.png is 5 x 5" in cli("eval maps masks").err


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("run nowhere.jpg -o maps", "nowhere.jpg: No such file"),
        ("run images -o maps --model best", "model must be one of"),
        ("run images -o maps --n-regions 0", "n_regions must be"),
        ("run images -o maps --set colour=1", "unknown option"),
        ("run images -o maps --set jobs=1", "cannot be given by --set"),
        ("run images -o maps --model hp --set boundary_prior=off", "True or False"),
        ("run images -o maps --jobs 0", "jobs must be"),
        ("run images -o images/a.png/maps", "Not a directory"),
        ("run images -o maps --model hp --hierarchy pyramid", "does not go with this builder"),
        ("run images -o maps --jobs 2 --scheduler nowhere", "not both"),
        ("run images -o maps --model none", "gives a picture no map"),
        ("run images -o maps --images masks", "is for saved graphs"),
        ("eval masks --images images --model none --cue math:sqrt", "a trained --model"),
        ("run images/a.png -o out.png", "the output is a folder"),
        ("eval masks --images images --model soh --set model=hp", "list other models"),
        ("eval masks", "name a folder of maps"),
        ("eval masks --model soh", "need the pictures"),
        ("eval masks --model sho --images images", "model must be one of"),
        ("eval masks masks --n-regions 5", "these options are for models"),
        ("eval masks masks -o masks/report", "write it elsewhere"),
        ("eval nowhere masks", "nowhere is not a folder"),
        ("eval masks masks --json --format csv", "not both"),
        ("graph images -o g --object-values 1 --set object_values=1", "cannot be given by --set"),
        ("graph images -o g --set labels=classes", "cannot be given by --set"),
        ("label images -o l --examples images masks --set examples=1", "cannot be given by --set"),
        ("proposals images -o p.json --set polygons=true", "cannot be given by --set"),
        ("inspect images/a.png -o a.html --set mask=1", "cannot be given by --set"),
        ("train images masks -o m.json --base soh --cue math:sqrt --n-regions 0", "own settings"),
        ("graph images -o g --model hp --hierarchy pyramid", "does not go with this builder"),
        ("eval masks --images images --model hp --hierarchy pyramid", "does not go with"),
        ("demo -o demo.doc", "suffix must be one of"),
    ],
)
def test_bad_input_gets_one_line(cli, line, cause):
    result = cli(line)
    assert result.status == 1
    assert cause in result.err
    assert result.err.count("\n") == 1


def test_demo_draws_a_figure(cli):
    assert cli("demo").status == 0
    assert read("saltree-demo.png").std() > 30


def test_help_imports_nothing_heavy():
    code = "import sys, saltree.cli; print(*{'numpy', 'numba', 'networkx'} & set(sys.modules))"
    assert not subprocess.check_output([sys.executable, "-c", code]).strip()


def test_a_run_with_compiled_kernels_imports_neither_scipys_parts_nor_numbas_compiler(cli):
    line = [sys.executable, "-X", "importtime", "-m", "saltree", "run", "images", "-o", "maps"]
    home = os.environ | {"PYTHONPATH": str(Path(saltree.__file__).parents[1])}
    for _ in range(2):  # the first may compile
        run = subprocess.run([*line, "--redo"], env=home, capture_output=True, check=True)
    imported = set(run.stderr.decode().split())
    assert "onnxruntime" in imported
    assert not imported & {"scipy._lib._array_api", "numba.np.linalg", "pandas", "skimage"}


@pytest.mark.parametrize("line", ["run images -o masks", "run images -o maps --write-masks masks"])
def test_true_masks_are_never_overwritten(cli, line):
    before = Path("masks/a.png").read_bytes()
    assert "which saltree did not write" in cli(line).err
    assert Path("masks/a.png").read_bytes() == before


def test_a_tiny_picture_takes_the_levels_that_it_has(cli):
    Image.fromarray(pictures.noise((3, 3))).save("images/b.png")
    assert cli("run images -o maps --model hp --set levels=50,12,3").status == 0


def test_eval_compares_with_the_first_method_in_every_format(cli):
    cli("run images -o maps --model soh")
    line = "eval maps masks --images images --model soh --model hp"
    result = json.loads(cli(f"{line} --json").out)
    assert result["differences"]["soh"]["mae"]["value"] == 0
    mae = result["scores"]["hp"]["mae"]
    assert result["differences"]["hp"]["mae"]["value"] == mae - result["scores"]["maps"]["mae"]
    assert f",{mae}," in cli(f"{line} --format csv").out
    assert f"| {mae:.4f} |" in cli(f"{line} --format markdown").out
    assert "hp minus maps" in cli(line).out


def test_the_command_reads_any_format_past_pillows_limit_and_restores_it(cli, monkeypatch):
    Image.fromarray(pictures.scene()[0]).save("a.tif")
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 5)
    assert cli("run a.tif -o maps").status == 0
    assert Image.MAX_IMAGE_PIXELS == 5


def test_run_names_the_pictures_in_which_it_finds_nothing(cli):
    Image.new("RGB", (20, 20), "gray").save("images/b.png")
    for _ in range(2):
        result = cli("run images -o maps --model soh")
        assert result.status == 0
        assert result.err == f"Found nothing in 1 picture(s):\n  {Path('images/b.png')}\n"


def test_run_gives_a_12_bit_png_the_map_of_the_plain_one(cli):
    Path("images/b.png").write_bytes(deep_png(read("images/a.png") * np.uint16(16)))
    cli("run images -o maps --model boosted")
    assert np.mean((read("maps/b.png") > 127) != pictures.scene()[1]) < 0.01
    assert "b.png" in cli("run images -o maps --model boosted --set auto_exposure=false").err
