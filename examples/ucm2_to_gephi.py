"""From ucm2 to Gephi
==================

Load a ucm2 file, score its regions, and export the graph for Gephi.

Usage::

    python ucm2_to_gephi.py [IMAGE [UCM2.mat]] [--n-regions N] [-o FILE]

Without a ucm2 file, one is made from the picture's binary partition tree.
"""

import argparse

import saltree

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
parser.add_argument("image", nargs="?", default=saltree.demo_photo())
parser.add_argument("ucm2", nargs="?")
parser.add_argument("--n-regions", type=int, default=100)
parser.add_argument("-o", "--output", default="regions.gexf")
args = parser.parse_args()

ucm2 = args.ucm2 or saltree.io.to_ucm2(saltree.bpt(args.image))
h = saltree.io.from_ucm2(args.image, ucm2, n_regions=args.n_regions)
_, h = saltree.saliency(h, "soh", return_graph=True)

saltree.export(h, args.output)
print(f"Wrote {len(h)} nodes and {h.number_of_edges()} edges to {args.output}")
