"""Snap a map to the regions
=========================

Pool a coarse map of your own onto the regions, and snap it to their edges by inference.

Usage::

    python snap_map.py [IMAGE [MAP]] [-o FILE]

MAP is a gray picture of any size. Without it, a blob in the middle stands in.
"""

import argparse

import numpy as np

import saltree

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
parser.add_argument("image", nargs="?", default=saltree.demo_photo())
parser.add_argument("map", nargs="?")
parser.add_argument("-o", "--output", default="snapped.png")
args = parser.parse_args()

h = saltree.bpt(args.image)
blob = np.outer(np.hanning(9), np.hanning(9))
saltree.pool(h, args.map or blob, name="coarse", resize=True)
# Adjacency evens out similar colors. The default strengths would wash out a smooth map.
saltree.infer(h, "coarse", name="snapped", inclusion=0.3, adjacency=0.3)
snapped = saltree.paint(h, "snapped", "leaves", normalize=True, guide=args.image)

saltree.write_png(args.output, snapped)
print(f"Wrote {args.output}")
