"""Settings for sphinx-gallery, which runs the examples and shows the pictures that they write."""

import shutil
from pathlib import Path

import matplotlib.pyplot as plt
from sphinx_gallery.scrapers import figure_rst

import saltree

ROOT = Path(__file__).parent.parent
#: The examples write into their folder, so they run in a copy.
COPY = ROOT / "build" / "examples"

SETTINGS = {
    "examples_dirs": str(COPY),
    "gallery_dirs": "gallery",
    "filename_pattern": r"^(?!.*(join_frames|new_cue|train_gnn)\.py)",  # these need a data set
    "image_scrapers": ("manual_gallery.written_pictures",),
    "reset_argv": "manual_gallery.arguments",
    "within_subsection_order": "FileNameSortKey",
    "download_all_examples": False,
    "write_computation_times": False,
    "show_signature": False,
}


def copy_examples():
    shutil.rmtree(COPY, ignore_errors=True)
    shutil.copytree(ROOT / "examples", COPY)
    saltree.write_png(ROOT / "build" / "photos" / "coffee.png", saltree.demo_photo())


def arguments(settings, script):
    return ["../photos"] if script["src_file"].endswith("cut_out_objects.py") else []


def written_pictures(block, script, settings):
    plt.close("all")
    written = sorted(COPY.rglob("*.png"))
    moved = [shutil.move(path, next(script["image_path_iterator"])) for path in written]
    return figure_rst(moved, settings["src_dir"])
