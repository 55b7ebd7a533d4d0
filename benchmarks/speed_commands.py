"""The cases of speed.py that run as whole processes, on one thread."""

import shutil
import sys
import sysconfig
import tempfile
from pathlib import Path

from common import run_process
from PIL import Image

import saltree

PROGRAM = Path(sysconfig.get_path("scripts"), "saltree")
BASELINE = Path(__file__).with_name("baseline.py")


def python(*arguments, **environment):
    """Return a function that runs this line in a folder of inputs."""
    return lambda folder: run_process([sys.executable, *arguments], folder, **environment)


def command(line, **environment):
    return python(PROGRAM, *line.split(), **environment)


def folder_of(name, pictures, masks):
    for kind in ("images", "masks"):
        Path(name, kind).mkdir(parents=True, exist_ok=True)
    for k, (picture, mask) in enumerate(zip(pictures, masks, strict=True)):
        Image.fromarray(picture).save(f"{name}/images/{k}.jpg", quality=92)
        saltree.write_png(f"{name}/masks/{k}.png", mask)
    shutil.copy(f"{name}/images/0.jpg", f"{name}/one.jpg")
    return name


def startup(inputs):
    def first_run(folder):
        with tempfile.TemporaryDirectory() as cache:
            command("run one.jpg -o maps --redo", NUMBA_CACHE_DIR=cache)(folder)

    peer = "import numpy, networkx"
    cases = {
        peer: (python("-c", peer), None),
        "import saltree": (python("-c", "import saltree"), peer),
        "saltree --help": (command("--help"), peer),
        "saltree demo": (command("demo"), None),
        "the first saltree run, which compiles": (first_run, None),
    }
    folder = folder_of("one", inputs.small[:1], [inputs.small[0][..., 0]])
    return cases, {"process": ([folder], 3)}


def commands(inputs):
    peer = "a script of the baseline"
    cases = {peer: (python(BASELINE, "one.jpg"), None)}
    cases["run, one picture"] = command("run one.jpg -o one --redo"), peer
    lines = {
        "run, one cut-out": "run one.jpg --write-cutouts cutouts --redo",
        "graph, one picture": "graph one.jpg -o one.saltree --redo",
        "inspect, one picture": "inspect one.jpg -o one.html",
        "run, a folder": "run images -o maps --redo --jobs 1",
        "run, nothing to do": "run images -o maps --jobs 1",
        "eval, that folder": "eval maps masks --jobs 1",
        "train, that folder": "train images masks -o model.json --validation 0 --jobs 1",
    }
    cases |= {name: (command(line), None) for name, line in lines.items()}
    small = folder_of("small", inputs.small, [saltree.read_gray(p.mask) for p in inputs.pairs])
    large = folder_of("large", [inputs.large] * 2, [saltree.saliency(inputs.large) > 0.5] * 2)
    return cases, {f"{len(inputs.small)} small": ([small], 7), "two of 12 MP": ([large], 1)}


GROUPS = {"startup": startup, "commands": commands}
