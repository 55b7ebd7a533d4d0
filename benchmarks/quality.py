"""Score SOH and HP with each fusion."""

from functools import partial

from common import data_parser, evaluate_all, score_table

import saltree
from saltree.builders import BUILDERS
from saltree.models.fusion import FUSIONS


def maps(hierarchy, path):
    h = BUILDERS[hierarchy](path)
    for model in ("soh", "hp"):
        for fusion in FUSIONS:
            yield f"{model}, {fusion}", saltree.saliency(h, model, fusion=fusion)


def main():
    parser = data_parser(__doc__)
    parser.add_argument("--hierarchy", choices=BUILDERS, default="bpt")
    arguments = parser.parse_args()
    print(score_table(evaluate_all(partial(maps, arguments.hierarchy), arguments)))


if __name__ == "__main__":
    main()
