"""Which files a run reads, and whose results it replaces."""

import os
import re
import shutil
import stat
from pathlib import Path

import pytest
from matplotlib.figure import Figure
from PIL import Image

import saltree
from saltree._internal.stamps import Stamp, read_stamp, restamp
from saltree.batch import plan_graphs, plan_maps
from saltree.errors import DatasetError
from saltree.viz.figures import save_figure
from tests import pictures

pytestmark = pytest.mark.usefixtures("data")
both = pytest.mark.parametrize("plan", [plan_maps, plan_graphs])


def photo(path, seed=0, format=None):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pictures.scene(seed=seed)[0]).save(path, format)


def is_new(plan, *places, **options):
    (result,) = plan(*places, model="soh", **options).run()
    return result.is_new


@both
def test_the_result_of_another_picture_is_replaced_only_if_asked(plan):
    photo("d1/IMG_1.jpg", 1)
    photo("d2/IMG_1.jpg", 2)
    early = plan("d2", "out")
    assert is_new(plan, "d1", "out")
    (path,) = early.outputs
    before = path.read_bytes()
    for attempt in (early.run, lambda: plan("d2", "out")):
        with pytest.raises(DatasetError, match=r"another picture.*overwrite=True"):
            attempt()
    assert path.read_bytes() == before
    path.chmod(0o400)
    assert is_new(plan, "d2", "out", overwrite=True)
    assert path.read_bytes() != before
    assert os.name != "posix" or stat.S_IMODE(path.stat().st_mode) == 0o400


@both
def test_a_picture_is_known_again_after_edits_copies_and_moves(plan):
    photo("project/photos/a.jpg")
    assert is_new(plan, "project/photos", "project/out")
    shutil.copytree("project", "copy")
    photo("copy/photos/a.jpg", 1)
    assert is_new(plan, "copy/photos", "copy/out")
    Path("copy/photos").rename("moved")
    assert not is_new(plan, "moved", "copy/out")
    photo("moved/a.jpg", 2)
    assert is_new(plan, "moved/a.jpg", "copy/out")


@both
def test_a_picture_edited_beside_its_result_stays_the_only_input(plan):
    for seed in range(2):
        photo("photos/a.jpg", seed)
        assert is_new(plan, "photos", "photos")


@both
def test_stamps_hold_no_path_and_those_without_a_place_are_ours(plan):
    photo("secret/a.jpg")
    (path,) = plan("secret", "out").run()[0].outputs.values()
    role, *digests = str(read_stamp(path)).split()
    assert all(re.fullmatch(r"[0-9a-f]+|iou\d+|unsure", word) for word in digests)
    restamp(path, Stamp(role, digests[0], "0" * 24))  # as the first release wrote them
    assert is_new(plan, "secret", "out")


def test_a_picture_and_its_graph_share_their_results():
    plan_graphs("images/a.png", "graphs", model="none").run()
    for source in ("images/a.png", "graphs", "images/a.png"):
        assert is_new(plan_maps, source, "maps")


def test_figures_and_reports_are_no_photos():
    photo("project/a.jpg")
    save_figure(Figure(), "project/plot.png")
    saltree.compare("images", "masks", "soh", report="project/report")
    assert plan_maps("project", "maps").sources == [Path("project/a.jpg")]


def test_overwrite_never_replaces_an_input():
    with pytest.raises(DatasetError, match="would replace the input"):
        plan_maps("images", "images", overwrite=True)


def test_all_that_can_be_read_is_read_and_the_rest_is_counted(caplog):
    formats = {"a.mpo": "MPO", "b.j2k": None, "c.pcx": None, "d.apng": None, "e": "JPEG"}
    others = {"a.mpo.bak": "JPEG", "h.pdf": None, "i.eps": None}
    for name, format in (formats | others).items():
        photo(f"mixed/{name}", format=format)
    Path("mixed/g.qoi").write_bytes(b"qoif\0\0\0\1\0\0\0\1\3\0\xfe\1\2\3" + bytes(7) + b"\1")
    strangers = {"j.h5": b"\x89HDF\r\n\x1a\n", "k.mpg": b"\0\0\1\xb3\1\1\1\1", "l.txt": b"P1 is"}
    for name, contents in (strangers | {".DS_Store": b""}).items():
        Path("mixed", name).write_bytes(contents)
    plan = plan_maps("mixed", "maps", model="soh")
    assert [result.source.stem for result in plan.run()] == list("abcdeg")
    assert [path.name for path in plan.passed_over] == [*others, *strangers]
    assert "Passed over 6 other file(s)" in caplog.text


def test_a_heif_file_is_a_picture_under_any_of_its_suffixes():
    pytest.importorskip("pillow_heif")
    Path("mixed").mkdir()
    shutil.copy(Path(__file__).parents[1] / "image/decode/heif/p3.hif", "mixed/f.HIF")
    assert is_new(plan_maps, "mixed", "maps")


@both
def test_a_run_names_the_files_of_several_frames(plan, caplog):
    first, *rest = (Image.fromarray(pictures.scene(seed=seed)[0]) for seed in range(6))
    films = [Path("images", name) for name in ("x.gif", "y.png", "z.webp")]
    for path in films:
        first.save(path, save_all=True, append_images=rest)
    for _ in range(2):  # the second run keeps the results
        caplog.clear()
        results = plan("images", "out", model="soh").run()
        assert [result.n_frames for result in results] == [1, 1, 1, 6, 6, 6]
        title = "Read only the first frame of 3 file(s):"
        assert caplog.messages == ["\n  ".join([title, *map(str, films)])]


def test_a_cutout_keeps_the_dpi_and_nothing_else():
    exif = Image.Exif()
    exif.update({274: 6, 282: 300, 283: 150, 296: 2, 34853: {1: "N", 2: (48.0, 51.0, 30.0)}})
    Image.fromarray(pictures.scene()[0]).save("a.jpg", exif=exif)
    plan_maps("a.jpg", write_cutouts="objects", model="soh").run()
    with Image.open("objects/a.png") as cutout:
        assert not cutout.getexif()
        assert cutout.info.keys() == {"dpi", "saltree", "srgb"}
        assert cutout.info["dpi"] == pytest.approx((150, 300), abs=0.02)
