"""Cut out objects
===============

Cut the subjects out of a folder of photos, as PNG files with soft edges on a clear background.

Usage::

    python cut_out_objects.py PHOTOS [-o DIR] [--each] [--model NAME]

With --each, every object of a photo gets a file of its own.
A second run skips the photos that are done. A bad file is named, and the rest go on.
"""

import argparse
import sys

from saltree import batch

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
parser.add_argument("photos")
parser.add_argument("-o", "--output", default="cutouts")
parser.add_argument("--each", action="store_true")
parser.add_argument("--model", default="compact")
args = parser.parse_args()

folder = {"write_objects" if args.each else "write_cutouts": args.output}
failures = []
for result in batch.plan_maps(args.photos, model=args.model, **folder).results():
    if isinstance(result, batch.Failure):
        failures.append(str(result))
    else:
        for path in result.outputs.values():
            print("Wrote" if result.is_new else "Kept", path)
if failures:
    sys.exit("\n".join(failures))
