"""Comparisons on several data sets, a paper's table, and the grid of pictures."""

import csv
import io
import json
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import saltree
from saltree.errors import DatasetError, OptionError
from saltree.metrics import Evaluation

MASK = np.tri(40, 60, dtype=bool)
#: The share of the way from the mask to its opposite, by data set and method.
ERRORS = {"A": {"one": 0.2, "two": 0.4}, "B": {"one": 0.4, "two": 0.2}}


def write(path, values):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(np.uint8(np.rint(255 * values))).save(path)


@pytest.fixture
def sets(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, errors in ERRORS.items():
        for file in ("a.png", "b.png"):  # the same names in both
            write(f"{name}/masks/{file}", MASK)
            write(f"{name}/images/{file}", np.ones((40, 60, 3)) * [name == "A", name == "B", 0])
            for method, error in errors.items():
                write(f"{method}/{name}/{file}", abs(MASK - error))
    return {name: saltree.Dataset(f"{name}/images", f"{name}/masks") for name in ERRORS}


def test_methods_are_rows_and_the_best_of_each_column_is_bold(sets):
    result = saltree.compare(sets, methods=["one", "two"], metrics=["mae", "max_f"], rescale=False)
    assert result.table("markdown").splitlines() == [
        "|  | A |  | B |  |",
        "| --- | --- | --- | --- | --- |",
        "|  | MAE | max F | MAE | max F |",
        "| one | **0.200** | **1.000** | 0.400 | **1.000** |",
        "| two | 0.400 | **1.000** | **0.200** | **1.000** |",
    ]
    latex = result.table("latex").splitlines()
    assert latex[2] == r" & \multicolumn{2}{c}{A} & \multicolumn{2}{c}{B} \\"
    assert latex[3] == r"\cmidrule(lr){2-3} \cmidrule(lr){4-5}"
    assert latex[6] == r"one & \textbf{0.200} & \textbf{1.000} & 0.400 & \textbf{1.000} \\"
    assert str(result).splitlines()[3].split() == ["two", "0.400", "*1.000", "*0.200", "*1.000"]
    one, _ = csv.DictReader(io.StringIO(result.table("csv")))
    assert list(one) == ["method", "A mae", "A max_f", "B mae", "B max_f"]
    assert float(one["B mae"]) == pytest.approx(0.4)
    assert list(json.loads(result.table("json"))["B"]["differences"]["two"]) == ["mae", "max_f"]


def test_scores_that_print_alike_are_tied(sets):
    nearly = abs(MASK - 0.2)
    nearly[0, 0] = 0.7
    write("two/A/a.png", nearly)
    shutil.copy("one/A/b.png", "two/A")
    result = saltree.compare(sets, methods=["one", "two"], metrics="mae", rescale=False)
    assert result["A"].difference("two")["mae"].value > 0
    assert result.table("markdown").count("**0.200**") == 3


def test_each_data_set_is_scored_as_it_is_alone(sets):
    shutil.copytree("two/A", "A/two")
    shutil.copytree("two/B", "B/two")
    result = saltree.compare(sets, methods=iter(["{dataset}/two", "soh"]), rescale=False)
    for name, data in sets.items():
        expected = Evaluation()
        expected.add(f"two/{name}/a.png", MASK, rescale=False)
        assert result[name].summary("{dataset}/two") == pytest.approx(expected.summary())
        alone = saltree.compare(data, methods="soh", rescale=False)
        assert result[name].summary("soh") == alone.summary("soh")


def test_metrics_choose_what_one_comparison_shows(sets):
    result = saltree.compare(None, "A/masks", "one/A", metrics=["mae"], rescale=False)
    assert str(result).split() == ["2", "images", "one/A", "MAE", "0.2000"]
    assert result.per_image_table().splitlines()[0] == '"image","method","mae"'


def test_the_grid_has_a_row_for_each_picture_and_a_column_for_each_method(sets):
    saltree.compare(sets, methods=["one", "two"], report="report", show=["A/a", "B/b"])
    grid = np.asarray(Image.open("report/grid.png").convert("RGB")).astype(int)
    for channel, errors in enumerate(ERRORS.values()):
        is_picture = (grid == 255 * np.eye(3)[channel]).all(axis=2)
        line = grid[int(np.nonzero(is_picture)[0].mean()), :, 0]
        columns = np.flatnonzero(is_picture.any(axis=0))
        backgrounds = line[columns[0] + (np.ptp(columns) * np.array([1.8, 2.85, 3.9])).astype(int)]
        assert backgrounds == pytest.approx([0, *(255 * e for e in errors.values())], abs=1)
    assert b"/Type3" not in Path("report/grid.pdf").read_bytes()
    assert "B" in json.loads(Path("report/table.json").read_text())
    assert json.loads(Path("report/2-B/scores.json").read_text())["images"] == 2


def test_names_stay_text_and_the_latex_compiles(sets):
    names = [
        "=1+1",
        "[a] *b*",
        r"\input{x} & 5% #_^~ $",
        "U²-Nét łð«",
        "\u03c3=2 图像 🙂",
        "a\x7f\nb",
    ]
    methods = dict.fromkeys(names, "{dataset}/../one/A")
    for name in ("@x_&", "[\u03a9]"):
        Path(name).mkdir()
    result = saltree.compare({"@x_&": sets["A"], "[\u03a9]": sets["B"]}, methods=methods)
    assert result.table("csv").startswith('"method","\'@x_& max_f"')
    assert '"\'=1+1"' in result.table("csv")
    assert r"| \[a\] \*b\* |" in result.table("markdown")
    assert r"$\sigma$=2 \ifdefined\Umathchar 图像\else[U+56FE][U+50CF]\fi" in result.table("latex")
    if not shutil.which("pdflatex"):
        pytest.skip("compiling needs pdflatex")
    tables = result.table("latex") + result["@x_&"].table("latex")
    start = r"\documentclass{article}\usepackage{booktabs}\begin{document}"
    Path("paper.tex").write_text(start + tables + r"\end{document}", "utf-8")
    subprocess.run(["pdflatex", "-interaction=nonstopmode", "paper.tex"], check=True)


def test_a_data_sets_name_cannot_lead_out_of_the_report(sets):
    red = {"red": lambda image: image[..., 0]}
    saltree.compare({"../x": sets["A"][:1]}, methods=red, report="report")
    assert [path.parent.name for path in Path().rglob("scores.txt")] == ["1-_x"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"metrics": ["maxf"]}, "a metric must be one of"),
        ({"metrics": ["segment_recall"]}, "need each other"),
        ({"metrics": ["mae"], "segments": True}, "need each other"),
        ({"show": ["a"]}, "name its folder"),
        ({"show": ["C/a"], "report": "report"}, "no picture is 'C/a'"),
        ({"report": "B/masks/report"}, "write it elsewhere"),
        ({"methods": [["one/A/a.png"]]}, "not a list"),
        ({"methods": "A"}, "neither a folder nor a model"),
        ({"object_values": 1}, "an option of the Dataset"),
        ({"images": {"A": "A/images"}}, "give data sets by name"),
        ({"images": {}}, "give data sets by name"),
    ],
)
def test_bad_options_are_refused(sets, options, cause):
    with pytest.raises(OptionError, match=cause):
        saltree.compare(**{"images": sets, "methods": "one"} | options)


def test_the_last_data_set_is_checked_before_the_first_is_scored(sets):
    Path("one/B/b.png").unlink()
    seen = []
    with pytest.raises(DatasetError, match="no map in"):
        saltree.compare(sets, methods=["one", seen.append])
    assert not seen
