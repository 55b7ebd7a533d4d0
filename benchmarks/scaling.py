"""How time and memory grow: with the pixels, the leaves, the nodes of a tree, and the files."""

import argparse
import filecmp
import re
import sys
import tempfile
import time
import tracemalloc
from contextlib import chdir, suppress
from functools import partial
from pathlib import Path

import numpy as np
import psutil
from common import enlarged, milliseconds, run_process, start_process, table
from PIL import Image

import saltree
from saltree.datasets.find import find_inputs, find_maps

RUN = [sys.executable, "-m", "saltree", "run"]
# Linux only. A child's ru_maxrss would include the memory of this process.
WITH_PEAK = """
import atexit, shutil, saltree.cli
atexit.register(shutil.copyfile, "/proc/self/status", "status")
saltree.cli.program()
"""


def pixels(folder):
    photo, rows = saltree.read_image(min(find_inputs(folder).names)), []
    for megapixels in (12, 12, 30, 60, 120, 200):  # the first may compile
        Image.fromarray(enlarged(photo, megapixels)).save("photo.jpg", quality=92)
        seconds = run_process(
            [sys.executable, "-c", WITH_PEAK, *RUN[3:], "photo.jpg", "-o", "maps", "--redo"]
        )
        memory = int(re.search(r"VmHWM:\s*(\d+)", Path("status").read_text())[1]) * 1024
        rows.append([megapixels, f"{seconds:.1f}", f"{memory / 1e6:,.0f}"])
    return table(["megapixels", "saltree run, s", "peak MB"], rows[1:])


def leaves(folder):
    photo, rows = enlarged(saltree.read_image(min(find_inputs(folder).names)), 1), []
    counts = (100, 1000, 10_000)
    steps = {"bpt": saltree.bpt, "ucm": saltree.ucm}
    steps |= {name: partial(saltree.saliency, model=name) for name in ("soh", "hp", "boosted")}
    for name, step in steps.items():
        rows.append([name])
        for count in counts:
            call = partial(step, n_regions=count, working_size=None if name == "ucm" else 400)
            (ms,) = milliseconds([call], [photo], 1)
            tracemalloc.start()
            call(photo)
            rows[-1].append(f"{ms:,.0f} ms, {tracemalloc.get_traced_memory()[1] / 1e6:.0f} MB")
            tracemalloc.stop()
    return table(["", *(f"{count:,} leaves" for count in counts)], rows)


def inference(_):
    def tree(n, is_chain):
        merges = np.arange(2 * n - 2).reshape(-1, 2)
        if is_chain:
            merges = np.column_stack([np.append(0, np.arange(n, 2 * n - 2)), np.arange(1, n)])
        return saltree.from_merges(np.zeros((1, n)), np.arange(n)[None], merges)

    counts, infer = (1000, 10_000, 100_000), partial(saltree.infer, evidence="area", name="fused")
    rows = [
        [name, *(f"{milliseconds([infer], [tree(n, k)])[0] * 500 / n:.1f}" for n in counts)]
        for k, name in enumerate(("balanced", "chain"))
    ]
    return table(["µs a node", *(f"{2 * n - 1:,} nodes" for n in counts)], rows)


def files(folder):
    rows = []
    for jobs in (1, 2):
        start, memory = time.perf_counter(), []
        run = start_process([*RUN, folder, "-o", f"jobs{jobs}", "--jobs", str(jobs)])
        while run.poll() is None:
            with suppress(psutil.NoSuchProcess):
                parent = psutil.Process(run.pid)
                family = [parent, *parent.children(recursive=True)]
                memory.append(sum(each.memory_info().rss for each in family) / 1e6)
            time.sleep(0.2)
        assert run.returncode == 0
        tenths = np.array_split(memory, 10)
        seconds = time.perf_counter() - start
        rows.append([jobs, f"{seconds:.0f}", *(f"{np.median(tenths[k]):.0f}" for k in (0, -1))])
    names = [path.relative_to("jobs1") for path in find_maps("jobs1").names]
    same = filecmp.cmpfiles("jobs1", "jobs2", names, shallow=False)[0]
    header = ["workers", "s", "MB in the first tenth", "MB in the last"]
    return f"{table(header, rows)}\n\n{len(same):,} of {len(names):,} maps have the same bytes."


def main():
    parts = {part.__name__: part for part in (pixels, leaves, inference, files)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("images", type=Path)
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    arguments = parser.parse_args()
    images = arguments.images.resolve()
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        for name in arguments.only:
            print(f"\n{name}\n\n{parts[name](images)}", flush=True)


if __name__ == "__main__":
    main()
