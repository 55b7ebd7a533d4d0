"""Correct a map with strokes
==========================

Find out why a map is wrong, and correct it with strokes.

Usage::

    python correct_with_strokes.py [IMAGE] [--mask MASK] [--foreground ROW,COLUMN ...]
                                   [--background ROW,COLUMN ...] [-o FILE]

A stroke is a line through its points. Repeat an option for another stroke.
"""

import argparse
from ast import literal_eval

import saltree

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
parser.add_argument("image", nargs="?")
parser.add_argument("--mask", help="the true mask, if you have one")
for kind in ("--foreground", "--background"):
    parser.add_argument(kind, type=literal_eval, nargs="+", action="append", default=[])
parser.add_argument("-o", "--output", default="corrected.png")
args = parser.parse_args()
if args.image is None:  # the model misses the coffee
    args.image = saltree.demo_photo()
    args.foreground = args.foreground or [[(60, 290), (160, 290)]]

before, h = saltree.saliency(args.image, return_graph=True)
for stroke in args.foreground + args.background:
    print(f"Why at {stroke[-1]}:", saltree.explain(h, pixel=stroke[-1], guide=args.image), sep="\n")

after = saltree.correct(h, args.foreground, args.background, guide=args.image)
saltree.write_png(args.output, after)

if args.mask:  # a high bound blames the scores, which strokes mend; a low one blames the regions
    print(f"IoU of the best leaves: {saltree.upper_bound(h, args.mask).leaves_iou:.3f}")
    for name, saliency in {"before": before, "after": after}.items():
        print(f"IoU {name}: {saltree.metrics.score_map(saliency, args.mask).iou_at_half:.3f}")
