import shutil
from pathlib import Path

import pytest
from matplotlib.figure import Figure

import saltree
from saltree.viz.figures import save_figure


def test_graph_saves_converts_and_keeps_a_users_cue(cli):
    Path("graph_cues.py").write_text("def warmth(region):\n    return region.lab[1]\n")
    cli("graph images/a.png -o a.saltree --model soh --n-regions 9 --cue graph_cues:warmth")
    assert "a.nodes.csv a.edges.csv" in cli("graph a.saltree -o a.csv").out
    cli("graph a.saltree -o a.graphml")
    data = saltree.io.read_export("a.graphml").nodes[3]
    assert data == saltree.load("a.saltree").nodes[3]
    assert {"warmth", "soh.global_contrast", "saliency"} < set(data)


def test_inspect_takes_a_picture_or_a_saved_graph(cli):
    cli("graph images/a.png -o a.saltree")
    for source in ("images/a.png", "a.saltree"):
        assert cli(f"inspect {source} -o page.html").status == 0
        assert f"<h1>{Path(source).name}</h1>" in Path("page.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("graph images/a.png -o images/a.png", "suffix must be one of"),
        ("inspect images/a.png -o images/a.png", "ends in .html"),
        ("graph images/a.png -o m.json --model m.json", "m.json: No such file"),
        ("graph images/a.png -o a.json --cue math:sqrt", "cue sqrt: TypeError"),
        ("inspect nowhere.saltree -o a.html", "No such file"),
    ],
)
def test_bad_input_gets_one_line(cli, line, cause):
    assert cause in cli(line).err


def test_a_folder_is_built_once_then_converted_trained_on_and_run(cli):
    assert "Wrote 3 of 3 graphs" in cli("graph images -o graphs --masks masks --model none").out
    assert cli("graph graphs -o tables --format csv").status == 0
    assert '"object_share"' in Path("tables/c.nodes.csv").read_text()
    assert "3 up to date" in cli("graph graphs -o tables --format csv").out
    assert cli("train graphs -o mine.json --recipe boosted").status == 0
    assert cli("run graphs -o maps --model mine.json").status == 0
    assert "pass --images" in cli("run graphs -o maps --write-cutouts objects").err
    cli("graph images -o scored --masks masks")
    assert cli("train scored -o kong.json").status == 0
    assert "names one file" in cli("graph images -o all.graphml").err


def test_a_table_that_was_not_named_is_kept_and_the_work_is_not_begun(cli):
    Path("t.nodes.csv").write_text("mine")
    error = cli("graph images/a.png -o t.csv --cue math:sqrt").err
    assert error.endswith("changed since; write elsewhere, or pass --overwrite\n")
    assert Path("t.nodes.csv").read_text() == "mine"
    assert cli("graph images/a.png -o t.csv --overwrite").status == 0
    assert cli("graph images/a.png -o t.csv --model soh").status == 0


@pytest.mark.parametrize("line", ["graph images/a.png -o g/a.saltree", "graph images -o g"])
def test_one_file_and_a_folder_keep_a_corrected_graph_and_that_of_another_picture(cli, line):
    assert cli(line).status == cli(f"{line} --model soh").status == 0
    h = saltree.load("g/a.saltree")
    saltree.correct(h, foreground=(3, 3))
    saltree.save(h, "g/a.saltree")
    corrected = Path("g/a.saltree").read_bytes()
    assert "a.saltree, which was saved from Python" in cli(line).err
    assert Path("g/a.saltree").read_bytes() == corrected
    assert cli("graph images/b.png -o g/a.saltree --overwrite").status == 0
    assert "another picture" in cli(line).err


@pytest.mark.parametrize(
    ("line", "save"),
    [
        ("graph images/a.png -o a.gexf", saltree.export),
        ("inspect images/a.png -o a.html", lambda h, path: saltree.inspect(h, path)),
        (
            "train images masks -o a.json",
            lambda h, path: saltree.save_model(saltree.models.hp, path),
        ),
        ("demo -o a.png", lambda h, path: save_figure(Figure(), path)),
    ],
)
def test_every_command_replaces_its_own_file_and_none_saved_from_python(cli, tree, line, save):
    assert cli(line).status == cli(line).status == 0
    save(tree, path := Path(line.split()[-1]))
    saved = path.read_bytes()
    assert "saved from Python" in cli(line).err
    assert path.read_bytes() == saved
    assert cli(f"{line} --overwrite").status == 0


def test_a_model_is_not_lost_to_one_of_another_folder(cli):
    cli("train images masks -o a.json")
    shutil.copytree("images", "others")
    assert "result of another folder" in cli("train others masks -o a.json").err


def test_a_folder_run_knows_a_graph_that_was_written_alone(cli):
    cli("graph images/a.png -o graphs/a.saltree --model soh")
    assert "Wrote 2 of 3" in cli("graph images -o graphs --model soh").out
    assert "Up to date" in cli("graph images/c.png -o graphs/c.saltree --model soh").out
    assert "Wrote" in cli("graph images/c.png -o graphs/c.saltree --model soh --redo").out
    cli("graph images/a.png -o graphs/b.saltree --model soh --overwrite")
    assert "another picture" in cli("graph images -o graphs --model soh").err


@pytest.mark.parametrize("output", ["a.json", ". --format json"])
def test_overwrite_spares_the_model_file(cli, output):
    model = (Path(__file__).parents[1] / "released/models/linear.json").read_bytes()
    Path("a.json").write_bytes(model)
    assert "the input" in cli(f"graph images/a.png -o {output} --model a.json --overwrite").err
    assert Path("a.json").read_bytes() == model
