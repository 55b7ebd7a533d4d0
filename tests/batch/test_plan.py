import errno
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from PIL.PngImagePlugin import PngInfo

import saltree
from saltree.batch import Failure, plan_graphs, plan_maps
from saltree.errors import DatasetError, LimitError
from tests import pictures

pytestmark = pytest.mark.usefixtures("data")


def made(plan, **how):
    return "".join(result.source.stem for result in plan.run(**how) if result.is_new)


def contents(folder):
    return {p.relative_to(folder): p.read_bytes() for p in Path(folder).rglob("*") if p.is_file()}


@pytest.mark.parametrize("plan", [plan_maps, plan_graphs])
def test_a_second_run_does_only_what_has_changed(plan):
    assert made(plan("images", "out")) == "abc"
    assert made(plan("images", "out")) == ""
    before = Path("images/b.png").stat()
    Image.fromarray(pictures.scene(seed=9)[0]).save("images/b.png")
    os.utime("images/b.png", ns=(before.st_atime_ns, before.st_mtime_ns))
    next(Path("out").glob("c.*")).unlink()
    assert made(plan("images", "out")) == "bc"
    assert made(plan("images", "out"), redo=True) == "abc"
    assert made(plan("images", "out", n_regions=20)) == "abc"
    assert made(plan("images", "out", n_regions=20, model="soh")) == "abc"
    plan("images", "fresh", n_regions=20, model="soh").run()
    assert contents("out") == contents("fresh")


def test_damaged_results_are_made_anew_and_swapped_ones_are_refused():
    plan_maps("images", "maps", write_masks="binary").run()
    good = contents("maps")
    Path("maps/a.png").write_bytes(good[Path("a.png")][:-30])
    Path("maps/b.png").write_bytes(b"")
    shutil.copy("maps/c.png", "binary/a.png")
    Path("maps/c.png").write_bytes(good[Path("a.png")])
    with pytest.raises(DatasetError, match=r"c\.png, which is the result of another picture"):
        plan_maps("images", "maps")
    Path("maps/c.png").unlink()
    assert made(plan_maps("images", "maps")) == "abc"
    assert contents("maps") == good
    assert made(plan_maps("images", "maps", write_cutouts="objects")) == "abc"
    with pytest.raises(DatasetError, match=r"the mask would replace binary.a\.png, which is a map"):
        plan_maps("images", "maps", write_masks="binary")


def test_a_retouched_map_is_kept_even_if_the_editor_kept_its_stamp():
    plan_maps("images", "maps").run()
    with Image.open("maps/b.png") as picture:
        notes = PngInfo()
        notes.add_text("saltree", picture.text["saltree"])
        picture.putpixel((0, 0), 200)
        picture.save("maps/b.png", pnginfo=notes)
    with pytest.raises(DatasetError, match=r"b\.png, which .* changed since"):
        plan_maps("images", "maps", model="soh")


def test_results_in_subfolders_are_passed_over_but_photos_there_are_not():
    plan_maps("images", "images/maps", write_cutouts="images/objects").run()
    shutil.copy("images/a.png", "images/maps/d.png")
    assert made(plan_maps("images", "images/maps")) == "d"
    assert made(plan_maps("images", "elsewhere")) == "abcd"
    assert made(plan_maps("images/objects", "second")) == "abc"
    plan_graphs("images", "images/graphs", model="none").run()
    assert made(plan_maps("images", "elsewhere")) == ""
    h = saltree.load("images/graphs/b.saltree")
    saltree.save(h.prune(5), "images/graphs/b.saltree")
    assert made(plan_graphs("images/graphs", "images/graphs", format="json")) == "abcd"


def test_an_old_result_does_not_pass_for_that_of_a_new_namesake():
    plan_maps("images", "maps").run()
    shutil.copy("images/b.png", "images/a.jpg")
    with pytest.raises(DatasetError, match=r"remove the old result maps.a\.png"):
        plan_maps("images", "maps")


def test_a_changed_model_file_or_mask_counts_as_a_change():
    for count in (3, 2):
        saltree.save_model(saltree.train("images", "masks", max_images=count), "model.json")
        assert made(plan_maps("images", "maps", model="model.json")) == "abc"
    plan_graphs("images", "graphs", masks="masks").run()
    shutil.copy("masks/a.png", "masks/b.png")
    assert made(plan_graphs("images", "graphs", masks="masks")) == "b"


@pytest.mark.parametrize("plan", [plan_maps, plan_graphs])
def test_results_beside_their_inputs_are_not_taken_for_inputs(plan):
    Path("photos").mkdir()
    Image.fromarray(pictures.scene()[0]).save("photos/a.jpg")
    assert made(plan("photos", "photos")) == "a"
    assert [result.is_new for result in plan("photos", "photos").run()] == [False]


def test_an_edited_graph_and_a_strangers_file_are_kept():
    plan_graphs("images", "graphs", model="soh").run()
    h = saltree.load("graphs/b.saltree")
    h.nodes[0]["note"] = "an hour of work"
    saltree.save(h, "graphs/b.saltree")
    with pytest.raises(DatasetError, match=r"b\.saltree, which was saved from Python"):
        plan_graphs("images", "graphs", model="hp")
    Path("images/a.json").write_text("{}")
    with pytest.raises(DatasetError, match=r"a\.json, which saltree did not write"):
        plan_graphs("images", "images", format="json")


def test_a_picture_past_a_limit_costs_only_itself():
    def builder(image):
        if len(image) == 5:
            raise LimitError("too many regions")
        return saltree.bpt(image)

    Image.fromarray(pictures.noise((5, 5))).save("images/a.png")
    with pytest.raises(DatasetError, match=r"1 file\(s\) failed: images/a\.png: too many"):
        plan_maps("images", "maps", model="soh", hierarchy=builder).run()
    assert sorted(map(str, contents("maps"))) == ["b.png", "c.png"]


@pytest.mark.parametrize(("plan", "n_writes"), [(plan_maps, 1), (plan_graphs, 1)])
def test_a_full_disk_stops_the_run_and_leaves_only_whole_files(monkeypatch, plan, n_writes):
    plan("images", "expected").run()
    room = iter(range(n_writes))

    def flush(descriptor):
        if next(room, None) is None:
            raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as full:
        full.setattr(os, "fsync", flush)
        with pytest.raises(OSError, match=r"No space left on device: 'out.b\."):
            plan("images", "out").run()
    assert contents("out").items() < contents("expected").items()
    assert made(plan("images", "out")) == "bc"
    assert contents("out") == contents("expected")


def test_a_run_killed_in_the_middle_of_a_write_is_finished_by_the_next():
    plan_maps("images", "expected").run()
    code = """if True:
        import os, saltree
        results = saltree.batch.plan_maps("images", "maps").results()
        next(results)
        os.fsync = lambda descriptor: os._exit(9)
        next(results)
    """
    assert subprocess.run([sys.executable, "-c", code]).returncode == 9
    assert [path.suffix for path in sorted(Path("maps").iterdir())] == [".partial", ".png"]
    assert made(plan_maps("images", "maps")) == "bc"
    assert contents("maps") == contents("expected")


def test_workers_end_with_a_killed_run():
    for copy in range(60):
        shutil.copytree("images", f"many/{copy}")
    line = [sys.executable, "-m", "saltree", "run", "many", "-o", "maps", "--jobs", "2"]
    line += ["--model", "soh"]
    with subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as run:
        while run.poll() is None and not list(Path("maps").rglob("*.png")):
            time.sleep(0.02)
        run.kill()
        run.communicate(timeout=60)  # the pipe stays open while a worker lives
    assert 0 < len(made(plan_maps("many", "maps", model="soh"))) < 180
    assert len(contents("maps")) == 180


def test_saved_graphs_give_the_maps_of_their_pictures():
    plan_maps("images", "direct", model="soh", hierarchy="ucm", working_size=30).run()
    plan_graphs("images", "graphs", model="none", hierarchy="ucm", working_size=30).run()
    Path("graphs/d.saltree").write_text("damaged")
    shutil.copy("images/a.png", "images/d.png")
    *good, bad = plan_maps("graphs", "maps", model="soh", images="images").results()
    assert isinstance(bad, Failure)
    for result in good:
        direct = saltree.read_image(Path("direct", result.outputs["map"].name))
        np.testing.assert_array_equal(saltree.read_image(result.outputs["map"]), direct)


def test_graphs_hold_each_nodes_share_of_the_mask():
    result = plan_graphs("images", "graphs", masks="masks", n_regions=8).run()[1]
    h, mask = saltree.load(result.outputs["graph"]), saltree.metrics.read_mask("masks/b.png")
    for node, share in h.nodes(data="object_share"):
        assert share == pytest.approx(mask[h.mask(node)].mean())


def test_results_are_inputs_if_they_or_their_folder_are_named():
    plan_maps("images", write_cutouts="objects").run()
    assert len(plan_maps(["images", "objects"], "both")) == 6
    assert len(plan_maps(["images/b.png", "objects/a.png"], ".")) == 2
    assert len(plan_maps("objects", "maps")) == 3


def test_other_commands_pass_over_the_results_of_a_run_too():
    plan_maps("images", "images/maps", model="soh").run()
    assert saltree.compare("images", "masks", ["images/maps", "soh"]).images == ["a", "b", "c"]


def test_a_scored_graph_is_painted_as_it_is_unless_there_are_options():
    _, h = saltree.saliency("images/a.png", "soh", return_graph=True)
    corrected = saltree.correct(h, foreground=(3, 3))
    saltree.save(h, "a.saltree")
    plan_maps("a.saltree", "maps").run()
    np.testing.assert_allclose(saltree.read_gray("maps/a.png"), corrected, atol=0.002)
    plan_maps("a.saltree", "maps", model="soh").run()
    assert saltree.read_gray("maps/a.png")[3, 3] < 0.5


@pytest.mark.parametrize("folder", ["output", "write_masks", "write_cutouts"])
def test_a_run_names_the_pictures_in_which_it_finds_nothing(folder, caplog):
    walls = [Path("images", f"wall {k}.png") for k in range(7)]
    for path in walls:
        Image.new("RGB", (20, 20), "gray").save(path)
    plan = plan_maps("images", **{folder: "out"}, model="soh")
    for is_new in (True, False):
        caplog.clear()
        results = plan.run(jobs=1)
        assert [(r.source, r.is_new) for r in results if r.is_empty] == [(p, is_new) for p in walls]
        assert caplog.messages == [
            "\n  ".join(["Found nothing in 7 picture(s):", *map(str, walls)])
        ]


def test_an_empty_result_stays_so_when_its_picture_moves_and_not_when_that_changes(caplog):
    Image.new("RGB", (20, 20), "gray").save("images/a.png")
    plan_maps("images", "maps", model="soh").run()
    Path("images").rename("moved")
    for _ in range(2):
        first = plan_maps("moved", "maps", model="soh").run()[0]
        assert (first.is_new, first.is_empty) == (False, True)
    shutil.copy("moved/b.png", "moved/a.png")
    caplog.clear()
    assert not any(each.is_empty for each in plan_maps("moved", "maps", model="soh").run())
    assert not caplog.messages
