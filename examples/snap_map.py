"""Pool a coarse map of your own onto the regions, and snap it to their edges by inference.

Usage: python snap_map.py [IMAGE [MAP]] [-o FILE]
MAP is a gray picture of any size. Without it, a blob in the middle stands in.
"""

import argparse

import numpy as np
from PIL import Image
from skimage.transform import resize

import saltree
from saltree.image import read_gray, to_bytes

parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
parser.add_argument("image", nargs="?", default=saltree.demo_photo())
parser.add_argument("map", nargs="?")
parser.add_argument("-o", "--output", default="snapped.png")
args = parser.parse_args()

h = saltree.bpt(args.image)
blob = np.outer(np.hanning(9), np.hanning(9))
coarse = read_gray(args.map) if args.map else blob
coarse = resize(coarse, h.image_shape)

saltree.pool(h, coarse, name="coarse")
# Adjacency evens out similar colors. The default strengths would wash out a smooth map.
both = ("inclusion", "adjacency")
saltree.infer(h, "coarse", name="snapped", edges=both, inclusion=0.3, adjacency=0.3)
snapped = saltree.paint(h, "snapped", "leaves", normalize=True, guide=args.image)

Image.fromarray(to_bytes(snapped)).save(args.output)
print(f"Wrote {args.output}")
