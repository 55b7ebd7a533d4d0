"""What each writer may replace."""

import io
import os
import stat
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from matplotlib.figure import Figure
from PIL import Image
from PIL.PngImagePlugin import PngInfo
from scipy.io import savemat

import saltree
from saltree.errors import DatasetError, OptionError
from saltree.viz.figures import save_figure
from tests import pictures

MODEL = Path(__file__).parents[1] / "released/models/linear.json"
FIGURES = ["png", "jpg", "pdf", "svg", "svgz", "eps", "tif", "webp"]
HOLD_THEIR_STAMP = {"png", "saltree", "npz", "json", "graphml", "gexf", "html", "svg"}
posix = pytest.mark.skipif(os.name != "posix", reason="needs modes and links")


def figure(h, path, **how):
    save_figure(Figure(figsize=(1, 1)), path, **how)


# The file's suffix, and what writes it.
WRITERS = {
    "save": ("saltree", saltree.save),
    "model": (
        "json",
        lambda h, path, **how: saltree.save_model(saltree.load_model(MODEL), path, **how),
    ),
    "ucm2": ("mat", saltree.io.to_ucm2),
    "map": ("png", lambda h, path, **how: saltree.write_png(path, h.mask(0), **how)),
    "page": ("html", saltree.viz.inspect),
    **{each: (each, saltree.export) for each in ("json", "graphml", "gexf", "dot", "npz")},
    **{f"figure {each}": (each, figure) for each in FIGURES},
}


def encoded(write):
    write(stream := io.BytesIO())
    return stream.getvalue()


PHOTO = Image.fromarray(pictures.scene()[0])
STRANGERS = [
    *(encoded(lambda s, f=f: PHOTO.save(s, f)) for f in ("JPEG", "PNG", "TIFF", "WEBP", "PDF")),
    encoded(lambda stream: np.savez(stream, x=np.zeros(3))),
    encoded(lambda stream: savemat(stream, {"groundTruth": np.eye(3)}, do_compression=True)),
    *(encoded(lambda s, m=m: PHOTO.convert(m).save(s, "PNG")) for m in ("L", "RGBA")),
    *(encoded(lambda s, f=f: Figure(figsize=(1, 1)).savefig(s, format=f)) for f in ("png", "svg")),
    encoded(lambda stream: savemat(stream, {"ucm2": np.eye(3)}, do_compression=True)),
    encoded(lambda stream: nx.write_gexf(nx.path_graph(2), stream)),
    b'{"annotations": []}',
    b"<!doctype html><title>My notes on saltree</title>",
    b'<?xml version="1.0"?><svg></svg>',
    b"digraph { a -> b }",
]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("writer", WRITERS)
def test_a_file_replaces_saltrees_own_and_no_other(tree, writer):
    suffix, write = WRITERS[writer]
    path = Path(f"a.{suffix}")
    for contents in STRANGERS:
        path.write_bytes(contents)
        with pytest.raises(DatasetError, match=rf"would replace a\.{suffix}"):
            write(tree, path)
        assert path.read_bytes() == contents
    path.write_bytes(b"")
    write(tree, path)
    write(tree.prune(5), path)
    beside = list(Path().glob(".saltree-stamps/*"))
    assert len(beside) == (suffix not in HOLD_THEIR_STAMP)
    assert {each.name for each in Path().iterdir()} <= {path.name, ".saltree-stamps"}


@pytest.mark.parametrize("writer", WRITERS)
def test_a_file_that_was_changed_is_kept(tree, writer):
    suffix, write = WRITERS[writer]
    write(tree, path := Path(f"a.{suffix}"))
    written = path.read_bytes()
    middle = len(written) // 3
    for changed in (written[:middle] + b"mine" + written[middle:], written + b"mine"):
        path.write_bytes(changed)
        with pytest.raises(DatasetError, match="changed since"):
            write(tree, path)
        assert path.read_bytes() == changed


@pytest.mark.parametrize(
    "writer", [k for k, each in WRITERS.items() if each[0] in HOLD_THEIR_STAMP]
)
def test_a_stamp_travels_with_its_file(tree, writer):
    suffix, write = WRITERS[writer]
    write(tree, f"a.{suffix}")
    write(tree.prune(5), Path(f"a.{suffix}").rename(f"b.{suffix}"))
    assert list(Path().iterdir()) == [Path(f"b.{suffix}")]


@pytest.mark.parametrize(
    ("mode", "make"),
    [
        ("L", lambda path: saltree.saliency(path, "soh")),
        ("RGBA", lambda path: saltree.cutout(path, pictures.scene()[1])),
        ("RGB", lambda path: saltree.crop(path, pictures.scene()[1])),
    ],
)
def test_a_result_replaces_its_original_only_if_asked(mode, make):
    PHOTO.convert(mode).save(path := Path("scan.png"))
    original = path.read_bytes()
    with pytest.raises(DatasetError, match=r"saltree did not write.*overwrite=True"):
        saltree.write_png(path, make(path))
    assert path.read_bytes() == original
    saltree.write_png(path, make(path), overwrite=True)
    assert path.read_bytes() != original


def test_a_retouched_png_is_kept_even_if_the_editor_kept_its_stamp(tree):
    saltree.write_png("mask.png", tree.mask(0))
    with Image.open("mask.png") as picture:
        notes = PngInfo()
        notes.add_text("saltree", picture.text["saltree"])
        picture.putpixel((0, 0), 200)
        picture.save("mask.png", pnginfo=notes)
    with pytest.raises(DatasetError, match="changed since"):
        saltree.write_png("mask.png", tree.mask(0))


@pytest.mark.parametrize("channels", [slice(3), 1])
def test_a_map_does_not_replace_a_picture_that_saltree_wrote(scene, channels):
    saltree.write_png("a.png", scene[..., channels])
    with pytest.raises(DatasetError, match=r"which is a (gray )?picture"):
        saltree.write_png("a.png", saltree.saliency("a.png", "soh"))


def test_a_corrected_result_replaces_that_of_a_run_and_then_stays(tree):
    PHOTO.save("a.jpg")
    plan = saltree.batch.plan_maps("a.jpg", write_masks="masks", model="soh")
    plan.run()
    saltree.write_png("masks/a.png", tree.mask(0) * np.uint8(255))
    with pytest.raises(DatasetError, match="saved from Python"):
        plan.run()
    np.testing.assert_array_equal(saltree.read_gray("masks/a.png"), tree.mask(0))


@pytest.mark.parametrize("channels", [(), (3,), (4,)])
def test_write_png_takes_a_tensor_that_requires_gradients(channels):
    torch = pytest.importorskip("torch")
    values = np.random.default_rng(0).integers(0, 256, (6, 8, *channels))
    saltree.write_png("a.png", torch.tensor(values / 255, requires_grad=True))
    with Image.open("a.png") as written:
        np.testing.assert_array_equal(written, values)


def test_models_and_exports_do_not_replace_each_other(tree):
    WRITERS["model"][1](tree, "m.json")
    with pytest.raises(DatasetError, match="which is a model"):
        saltree.export(tree, "m.json")
    saltree.export(tree, "g.json")
    with pytest.raises(DatasetError, match="which is a graph"):
        WRITERS["model"][1](tree, "g.json")


@pytest.mark.parametrize("writer", ["save", "map", "page", "json", "figure png"])
def test_overwrite_replaces_another_kind(tree, writer):
    suffix, write = WRITERS[writer]
    Path(f"a.{suffix}").write_text("notes")
    with pytest.raises(OptionError, match="True or False"):
        write(tree, f"a.{suffix}", overwrite="no")
    write(tree, f"a.{suffix}", overwrite=True)
    assert Path(f"a.{suffix}").read_bytes() != b"notes"


def test_overwrite_spares_an_input():
    PHOTO.save("a.html", "PNG")
    with pytest.raises(DatasetError, match="the input"):
        saltree.viz.inspect("a.html", "a.html", overwrite=True)


def test_tables_replace_only_unedited_tables_and_both_are_checked_first(tree):
    Path("t.edges.csv").write_text("source,target\n")
    with pytest.raises(DatasetError, match=r"t\.edges\.csv"):
        saltree.export(tree, "t.csv")
    assert not Path("t.nodes.csv").exists()
    saltree.export(tree, "t.csv", overwrite=True)
    nodes, _ = saltree.export(tree.prune(3), "t.csv")
    assert len(nodes.read_text().splitlines()) == 1 + 5
    nodes.write_text(nodes.read_text() + "my own row\n")
    with pytest.raises(DatasetError, match="changed since"):
        saltree.export(tree, "t.csv")


@posix
@pytest.mark.parametrize("mode", [0o400, 0o664])
def test_a_replaced_file_keeps_its_mode_and_a_named_link_stays(tree, mode):
    saltree.save(tree, "real.saltree")
    Path("real.saltree").chmod(mode)
    Path("link.saltree").symlink_to("real.saltree")
    saltree.save(tree.prune(3), "link.saltree")
    assert Path("link.saltree").is_symlink()
    assert len(saltree.load("real.saltree")) == 5
    assert stat.S_IMODE(Path("real.saltree").stat().st_mode) == mode


@posix
def test_a_link_is_judged_by_its_target_and_a_pipe_is_never_replaced(tree):
    PHOTO.save("photo.jpg")
    Path("a.saltree").symlink_to("photo.jpg")
    with pytest.raises(DatasetError, match=r"photo\.jpg, which saltree did not"):
        saltree.save(tree, "a.saltree")
    os.mkfifo("pipe")
    with pytest.raises(DatasetError, match="a folder or a device"):
        saltree.save(tree, "pipe", overwrite=True)
