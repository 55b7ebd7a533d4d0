"""Snap a map to the regions
=========================

Sharpen another network's coarse map: find values for small regions that give this map when they
are painted and reduced, and that agree between similar neighbors.

Usage::

    python snap_map.py [IMAGE [MAP]] [-o FILE]

MAP is a gray picture at the network's own size, with the object above half of white. Without it,
a blob in the middle stands in.

On every eighth true mask of ECSSD, reduced by 8, 16 and 32, Boundary IoU is .935, .900 and .775,
where bilinear enlarging gives .880, .758 and .522. ``benchmarks/snapping.py --count 125`` measures
that. The settings were chosen on DUTS-TR.
"""

import argparse

import numpy as np
from PIL import Image

import saltree


def reduced(values, shape):
    """Return the mean in each cell of a coarser grid."""
    return np.asarray(Image.fromarray(values).resize(shape[::-1], Image.Resampling.BOX))


def snap(h, coarse, guide=None):
    regions = saltree.Regions(h)
    values = saltree.pool(regions, coarse, resize=True)
    for _ in range(10):
        # Give each region what the painted map still lacks in its cells.
        lacking = coarse - reduced(saltree.paint(regions, values, "leaves"), coarse.shape)
        values = values + 1.5 * saltree.pool(regions, lacking, resize=True)
        values = saltree.infer(regions, values, edges="adjacency", adjacency=0.5).mean
        # A gray cell is mostly one that an outline crosses, so push its regions to either side.
        values = np.clip(0.5 + 1.2 * (values - 0.5), 0, 1)
    return saltree.paint(regions, values, "leaves", guide=guide)


def small_regions(image):
    return saltree.bpt(image, 8000, adjacency="leaves")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("image", nargs="?", default=saltree.demo_photo())
    parser.add_argument("map", nargs="?")
    parser.add_argument("-o", "--output", default="snapped.png")
    args = parser.parse_args()

    coarse = saltree.read_gray(args.map) if args.map else np.outer(np.hanning(9), np.hanning(9))
    saltree.write_png(args.output, snap(small_regions(args.image), coarse, guide=args.image))
    print(f"Wrote {args.output}")
