"""One picture with dino, on one core and on several. Run it on a machine that is otherwise idle."""

import argparse
import os
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from multiprocessing import get_context

import numpy as np
from common import spread, table

import saltree
from saltree.datasets.find import find_maps


def timed(path, cores):
    os.environ["OMP_NUM_THREADS"] = str(cores)  # read when a process first runs the network
    image, start = saltree.read_image(path), time.perf_counter()
    saliency = saltree.saliency(image, "dino", device="cpu")
    return time.perf_counter() - start, saliency


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("images")
    parser.add_argument("--cores", type=int, nargs="+", default=[1, 2])
    parser.add_argument("--count", type=int, default=8, help="use so many, evenly spread")
    arguments = parser.parse_args()
    paths = spread(list(find_maps(arguments.images).names), arguments.count)
    times = np.empty((3, len(paths), len(arguments.cores)))
    with ExitStack() as stack:
        pools = {
            cores: stack.enter_context(ProcessPoolExecutor(1, get_context("spawn")))
            for cores in arguments.cores
        }
        for place in np.ndindex(times.shape[:2]):
            runs = [pool.submit(timed, paths[place[1]], n).result() for n, pool in pools.items()]
            times[place], maps = zip(*runs, strict=True)
            np.testing.assert_array_equal(maps[1:], maps[:-1])
    best = 1000 * times.min(axis=0).mean(axis=0)
    rows = [[n, f"{ms:.0f}", f"{best[0] / ms:.2f}"] for n, ms in zip(pools, best, strict=True)]
    print(table(["cores", "ms", "times the speed of the first"], rows))


if __name__ == "__main__":
    main()
