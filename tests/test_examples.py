"""The examples and the code blocks of the manual run as they stand."""

import json
import re
import runpy
import shlex
import shutil
import sys
from pathlib import Path

import matplotlib.pyplot as plt
import networkx as nx
import numpy as np
import pytest
from PIL import Image

import saltree
from saltree.cli import main
from tests import pictures

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]


@pytest.fixture(autouse=True)
def workspace(tmp_path, monkeypatch, photo):
    monkeypatch.chdir(tmp_path)
    Image.fromarray(photo).save("photo.jpg")
    pictures.write_data_set(tmp_path, 3)
    yield
    plt.close("all")


@pytest.fixture
def run(capsys, monkeypatch):
    """Run an example as a script, and return what it prints."""

    def run(name, *arguments):
        script = str(ROOT / "examples" / f"{name}.py")
        monkeypatch.setattr("sys.argv", [script, *arguments])
        runpy.run_path(script, run_name="__main__")
        return capsys.readouterr().out

    return run


def gray(path):
    return np.asarray(Image.open(path)) / 255


def iou(first, second):
    return (first & second).sum() / (first | second).sum()


def test_the_page_lists_every_example():
    listed = re.findall(
        r"\(\.\./examples/(\w+)\.py\)", (ROOT / "docs/examples.md").read_text("utf-8")
    )
    assert sorted(listed) == sorted(path.stem for path in ROOT.glob("examples/*.py"))


@pytest.mark.parametrize(
    ("name", "output"),
    [
        ("own_cue", "own_cue.png"),
        ("levels_and_inference", "levels_and_inference.png"),
        ("snap_map", "snapped.png"),
        ("select_by_clicks", "selected.png"),
        ("label_from_example", "labelled.png"),
    ],
)
def test_an_example_draws_without_arguments(run, name, output):
    run(name)
    assert gray(output).std() > 0.1


def test_the_coins_are_counted(run):
    run("count_coins")
    assert plt.gca().get_title() == "24 coins"


def test_new_cue_is_compared_and_its_model_loads(run):
    printed = run("new_cue", ".", ".")
    assert "product minus soh" in printed
    assert "with minus without" in printed
    for report in ("product", "trained"):
        scores = json.loads(Path("report", report, "scores.json").read_text())["scores"]
        first, second = scores.values()
        assert first != second
        assert second["max_f"] > 0.9

    cue = runpy.run_path(str(ROOT / "examples/new_cue.py"))["remoteness"]
    model = saltree.load_model("report/model.json", cues=[cue])
    picture, mask = pictures.scene(seed=7)
    assert iou(saltree.saliency(picture, model) > 0.5, mask) > 0.9
    h = saltree.bpt(picture)
    remoteness = saltree.paint(h, saltree.score(h, cue), "leaves")
    assert remoteness[mask].mean() > remoteness[~mask].mean()


def test_snap_map_sharpens_a_coarse_map(run):
    picture, mask = pictures.scene((240, 320))
    Image.fromarray(picture).save("scene.png")
    coarse = Image.fromarray(mask).convert("L").resize((6, 5), Image.Resampling.BOX)
    coarse.save("coarse.png")
    run("snap_map", "scene.png", "coarse.png")
    blurred = np.asarray(coarse.resize((320, 240), Image.Resampling.BILINEAR))
    assert iou(gray("snapped.png") > 0.5, mask) > iou(blurred > blurred.max() / 2, mask) + 0.03


def test_ucm2_to_gephi_exports_the_scored_regions_of_the_file(run):
    saltree.io.to_ucm2(saltree.bpt("images/a.png", 12), "a.mat")
    assert "Wrote 23 nodes" in run("ucm2_to_gephi", "images/a.png", "a.mat", "-o", "a.gexf")
    graph = nx.read_gexf("a.gexf")
    assert {kind for *_, kind in graph.edges(data="kind")} == {"inclusion", "adjacency"}
    best = max(graph.nodes.values(), key=lambda node: node["saliency"])
    assert best["lab(1)"] > 40  # the red disc
    assert best["viz"]["color"]["r"] > 190
    assert best["viz"]["position"]["x"] == pytest.approx(best["centroid(1)"])


def test_ucm2_to_gephi_runs_without_arguments(run):
    run("ucm2_to_gephi")
    assert len(nx.read_gexf("regions.gexf")) == 199


def test_strokes_move_the_map_to_the_wanted_object(run):
    picture, unwanted = pictures.scene((60, 120), center=(0.5, 0.6))
    wanted = np.zeros_like(unwanted)
    wanted[35:, :25] = True
    picture[wanted] = (60, 110, 120)
    Image.fromarray(picture).save("two.png")
    Image.fromarray(wanted).save("wanted.png")
    strokes = ["--foreground", "40,5", "55,20", "--background", "30,62", "30,82"]
    printed = run("correct_with_strokes", "two.png", "--mask", "wanted.png", *strokes)
    assert printed.count("contribution") == 2
    bound, before, after = map(float, re.findall(r"^IoU.*: (.+)", printed, re.M))
    assert before < 0.5 < 0.9 < after <= bound
    assert iou(gray("corrected.png") > 0.5, wanted) == pytest.approx(after, abs=0.01)


def test_strokes_run_without_arguments(run):
    assert "Why at (160, 290)" in run("correct_with_strokes")
    corrected = gray("corrected.png")
    assert corrected[160, 290] == 1
    assert corrected[20, 580] < 0.1


def test_cut_out_objects_continues_and_names_a_bad_file(run, capsys):
    assert run("cut_out_objects", "images").count("Wrote") == 3
    for name in "abc":
        alpha = gray(f"cutouts/{name}.png")[..., 3]
        assert iou(alpha > 0.5, np.asarray(Image.open(f"masks/{name}.png"))) > 0.9

    assert "1.png" in run("cut_out_objects", "images", "--each", "-o", "each")

    Path("images/a_bad.jpg").write_text("no picture")
    with pytest.raises(SystemExit, match=r"a_bad\.jpg"):
        run("cut_out_objects", "images")
    assert capsys.readouterr().out.count("Kept") == 3


@pytest.mark.parametrize("page", PAGES, ids=lambda path: path.name)
def test_a_page_runs_and_its_links_resolve(page):
    text = page.read_text(encoding="utf-8")
    if re.search("^(import|from) torch", text, re.M):
        pytest.importorskip("torch_geometric", reason="needs the extra torch")
    if re.search(r'^[^|`\n]*"dino"', text, re.M):
        pytest.importorskip("onnx", reason="needs the extra deep")
    for name in re.findall(r'"(ECSSD|PASCAL-S)"', text):
        for folder in ("images", "masks"):
            shutil.copytree(folder, f"{name}/{folder}", dirs_exist_ok=True)
    exec("\n".join(re.findall(r"^```python\n(.*?)^```", text, re.S | re.M)), {"__name__": "page"})
    links = re.findall(r"\]\((?!https?:)([^)#]+)", text)
    assert [link for link in links if not (page.parent / link).exists()] == []


def commands_of(page):
    """Return a page's commands, but for those that need a data set, a backbone or a cluster."""
    blocks = re.findall(r"^```sh\n(.*?)^```", page.read_text(encoding="utf-8"), re.S | re.M)
    lines = re.findall(r"^saltree (.*)", "".join(blocks), re.M)
    needs = "ECSSD|ASD|DUTS|dino|decoder|my_gnn|--scheduler"
    return [line for line in lines if not re.search(needs, line)]


@pytest.mark.parametrize("page", list(filter(commands_of, PAGES)), ids=lambda path: path.name)
def test_the_commands_of_a_page_run(page, monkeypatch):
    monkeypatch.setattr("sys.path", list(sys.path))
    monkeypatch.delitem(sys.modules, "my_cues", raising=False)
    Path("my_cues.py").write_text("def warmth(region):\n    return max(region.lab[1], 0)\n")
    shutil.copytree("images", "photos")
    for folder in ("maps", "other-maps", "old", "new"):
        saltree.batch.plan_maps("images", folder, model="soh").run()
    saltree.save(saltree.bpt("photo.jpg"), "photo.saltree")
    for line in commands_of(page):
        with pytest.raises(SystemExit) as stop:
            main(shlex.split(line, comments=True))
        assert stop.value.code == 0, line
    sys.modules.pop("my_cues", None)
