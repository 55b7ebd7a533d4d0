"""Time whole processes on one picture beside those of another checkout, such as a release."""

import argparse
import os
import shutil
import sys
import tempfile
from pathlib import Path
from statistics import median

from common import run_process, table

LINES = {"run": "run {} -o maps --redo", "graph": "graph {} -o one.saltree --redo"}


def processor_seconds(checkout, line, folder):
    before = os.times()
    run_process(
        [sys.executable, "-m", "saltree", *line.split()],
        folder,
        PYTHONPATH=str(checkout.resolve()),
        PYTHONDONTWRITEBYTECODE="",
    )
    after = os.times()
    return sum(after[2:4]) - sum(before[2:4])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("picture", type=Path)
    parser.add_argument("other", type=Path, help="the folder that holds the other saltree/")
    parser.add_argument("--rounds", type=int, default=9)
    arguments = parser.parse_args()
    checkouts, rows = (Path(__file__).parents[1], arguments.other), []
    with tempfile.TemporaryDirectory() as folder:
        picture = shutil.copy(arguments.picture, Path(folder, "one" + arguments.picture.suffix))
        for name, line in LINES.items():
            _, *rounds = [  # the first round fills the caches
                [processor_seconds(each, line.format(picture.name), folder) for each in checkouts]
                for _ in range(arguments.rounds + 1)
            ]
            own, other = map(median, zip(*rounds, strict=True))
            rows.append([name, f"{own:.2f}", f"{other:.2f}", f"{other / own:.2f}"])
    print(table(["", "processor s", "the other's", "times its speed"], rows))


if __name__ == "__main__":
    main()
