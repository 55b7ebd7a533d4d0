"""Time every builder, model, cue, distance, solver, export and command, beside its peer.

The peer of dino needs torch and transformers, which saltree itself does not use.
"""

import argparse
import tempfile
from contextlib import chdir
from pathlib import Path

import speed_commands
import speed_library
from common import enlarged, milliseconds, spread, table

import saltree
from saltree import Dataset

GROUPS = speed_library.GROUPS | speed_commands.GROUPS


class Inputs:
    """The pictures of a data set, and one of them enlarged to 12 megapixels."""

    def __init__(self, pairs):
        self.pairs = pairs
        self.small = [saltree.read_image(pair.image) for pair in pairs]
        self.large = enlarged(self.small[0], 12)


def time_group(cases, sizes):
    """Return a table. `cases` has each function and the name of its peer, which is a case too."""
    rows = {name: [name, peer or ""] for name, (_, peer) in cases.items()}
    for inputs, rounds in sizes.values():
        functions = [function for function, _ in cases.values()]
        times = dict(zip(cases, milliseconds(functions, inputs, rounds), strict=True))
        for name, (_, peer) in cases.items():
            ms = times[name]
            ratio = f"{times[peer] / ms:.2f}" if peer else ""
            rows[name] += [f"{ms:,.{1 if ms < 100 else 0}f}", ratio]
    header = [cell for size in sizes for cell in (f"{size}, ms", "times the peer's speed")]
    columns = zip(["", "peer", *header], *rows.values(), strict=True)
    header, *rows = zip(*(column for column in columns if any(column[1:])), strict=True)
    return table(header, rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("images", type=Path)
    parser.add_argument("masks", type=Path)
    parser.add_argument("--count", type=int, default=20, help="use so many, evenly spread")
    parser.add_argument("--only", nargs="+", choices=GROUPS, default=list(GROUPS))
    arguments = parser.parse_args()
    pairs = Dataset(arguments.images.resolve(), arguments.masks.resolve())
    inputs = Inputs(spread(pairs, arguments.count))
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        for name in arguments.only:
            print(f"\n{name}\n\n{time_group(*GROUPS[name](inputs))}", flush=True)


if __name__ == "__main__":
    main()
