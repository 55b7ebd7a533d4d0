"""Cut the salient objects out of a folder of photos, as PNG files with a transparent background.

Usage: python cut_out_objects.py PHOTOS [-o DIR] [--model NAME]
A second run skips the photos that are done. A bad file is named, and the rest go on.
"""

import argparse
import sys

from saltree import batch

parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
parser.add_argument("photos")
parser.add_argument("-o", "--output", default="cutouts")
parser.add_argument("--model", default="boosted")
args = parser.parse_args()

plan = batch.plan_maps(args.photos, write_cutouts=args.output, model=args.model)
failures = []
for result in plan.results():
    if isinstance(result, batch.Failure):
        failures.append(str(result))
    else:
        print("Wrote" if result.is_new else "Kept", result.outputs["cutout"])
if failures:
    sys.exit("\n".join(failures))
