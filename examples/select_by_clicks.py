"""Select by clicks
================

Choose an object click by click, and draw each step.

Usage::

    python select_by_clicks.py [IMAGE] [--click ROW,COLUMN,SIDE ...] [--model NAME] [-o FILE]

SIDE is 1 inside the object and 0 outside it.
"""

import argparse
from ast import literal_eval

import matplotlib.pyplot as plt
import numpy as np

import saltree

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
parser.add_argument("image", nargs="?")
parser.add_argument("--click", type=literal_eval, nargs="+", action="extend", default=[])
parser.add_argument("--model", help="the model whose graph is used")
parser.add_argument("-o", "--output", default="selected.png")
args = parser.parse_args()
if args.image and not args.click:
    parser.error("give at least one --click")
photo = saltree.read_image(args.image) if args.image else saltree.demo_photo()
clicks = args.click or [(280, 355, 1), (150, 290, 0), (370, 340, 0)]  # the spoon's bowl

model = [args.model] if args.model else []
_, h = saltree.saliency(photo, *model, return_graph=True)

size = 4 * len(clicks), 4 * photo.shape[0] / photo.shape[1] + 0.4
figure, axes = plt.subplots(1, len(clicks), figsize=size, squeeze=False, layout="constrained")
for count, ax in enumerate(axes[0], 1):
    chosen = saltree.select(h, clicks[:count], guide=photo) > 0.5
    print(f"After click {count}, {chosen.mean():.1%} of the picture is chosen")
    ax.imshow(np.where(chosen[..., None], photo, photo // 4 + 170))
    for row, column, inside in clicks[:count]:
        ax.plot(column, row, "o" if inside else "X", color="lime" if inside else "blue", mec="k")
    ax.set(title=f"click {count}", xticks=[], yticks=[])
figure.savefig(args.output)
