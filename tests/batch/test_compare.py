import csv
import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import saltree
from saltree.batch import plan_graphs, plan_maps
from saltree.errors import DatasetError
from saltree.metrics import Evaluation

pytestmark = pytest.mark.usefixtures("data")


def redness(image):
    image[..., 1:] = 0  # which no other method may see
    return image[..., 0]


def test_folders_models_and_functions_are_scored_alike():
    plan_maps("images", "maps", model="soh").run()
    methods = [redness, "maps", "soh", lambda image: saltree.saliency(image, "soh")]
    comparison = saltree.compare("images", "masks", methods)
    assert comparison.methods == ["redness", "maps", "soh", "lambda"]
    expected = Evaluation()
    for name in "abc":
        expected.add(f"maps/{name}.png", f"masks/{name}.png")
    for method in comparison.methods[1:]:
        assert comparison.summary(method) == pytest.approx(expected.summary())
    plan_graphs("images", "graphs", model="none").run()
    assert saltree.compare("graphs", "masks", "soh").summary("soh") == comparison.summary("soh")


def test_a_report_keeps_names_as_text():
    for folder in ("images", "masks"):
        shutil.move(f"{folder}/a.png", f"{folder}/=cmd $x^$.png")
    name = "=1+1 | <b>$x^$"
    comparison = saltree.compare("images", "masks", {"soh": "soh", name: redness}, report="report")
    with Path("report/per-image.csv").open(newline="") as stream:
        rows = list(csv.DictReader(stream))
    assert (rows[1]["image"], rows[1]["method"]) == ("'=cmd $x^$", f"'{name}")
    assert [float(row["mae"]) for row in rows[::2]] == comparison.per_image("soh")["mae"].tolist()
    assert r"| =1+1 \| \<b\>\$x^\$ |" in Path("report/scores.md").read_text()
    escaped = r"=1+1 \textbar{} \textless{}b\textgreater{}\$x\textasciicircum{}\$"
    assert f"{escaped} " in Path("report/scores.tex").read_text()
    plot = Path("report/pr.pdf").read_bytes()
    assert plot.startswith(b"%PDF")
    assert b"/Subtype /Image" not in plot
    assert b"/Type3" not in plot
    assert b"CreationDate" not in plot
    assert json.loads(Path("report/scores.json").read_text()) == comparison.to_dict()
    for picture in ("pr", "f", "worst"):
        assert saltree.read_image(f"report/{picture}.png").std() > 10
    saltree.compare(None, "masks", "masks", report="report")
    Path("report/scores.md").write_text("my own notes")
    with pytest.raises(DatasetError, match=r"scores\.md, which saltree did not write"):
        saltree.compare(None, "masks", "masks", report="report")


@pytest.mark.parametrize(
    ("method", "cause"),
    [
        (lambda image: image[1:, :, 0], r"mine: the map has shape \(47, 64\)"),
        (lambda image: image * 2.0, "mine: the map or mask: float pixels must lie in 0-1"),
        (lambda image: np.linalg.inv(image), "mine: LinAlgError"),
    ],
)
def test_a_failing_function_is_named_with_its_image(method, cause):
    with pytest.raises(DatasetError, match=rf"images.a\.png.*: {cause}"):
        saltree.compare("images", "masks", {"mine": method})


def test_all_methods_must_cover_the_same_images():
    shutil.copytree("masks", "some")
    Path("some/b.png").unlink()
    assert saltree.compare(None, "masks", ["some", "masks"], partial=True).images == ["a", "c"]
    with pytest.raises(DatasetError, match=r"no map in some .*b\.png"):
        saltree.compare(None, "masks", ["masks", "some"], partial=True)
    with pytest.raises(DatasetError, match=r"no mask in some .*b\.png"):
        saltree.compare(None, "some", "masks")


def test_latex_tables_stand_apart():
    tables = saltree.compare(None, "masks", {"a": "masks", "b": "masks"}).table("latex")
    assert tables.count("\\end{tabular}\n\n\\bigskip\n\\begin{tabular}") == 1
