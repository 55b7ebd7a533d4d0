"""Reading model files of format 1."""

from dataclasses import replace
from typing import Any

from saltree.builders.pyramid import SEGMENTERS
from saltree.builders.registry import BUILDERS
from saltree.models.base import Model
from saltree.models.description import Rebuilder
from saltree.models.fusion import FUSIONS
from saltree.models.learned import Learned
from saltree.models.trained_class import trained_class


def read_format_1(data: dict[str, Any], rebuild: Rebuilder) -> Model:
    cue = rebuild(data["cue"], "cue")
    if not isinstance(cue, Learned):
        raise ValueError("it holds no classifier")
    if data["hierarchy"] not in BUILDERS:
        raise ValueError(f"there is no builder {data['hierarchy']!r}")
    options = {name: rebuild(value, name) for name, value in data["hierarchy_options"].items()}
    builder = BUILDERS[data["hierarchy"]](**used_options(options))
    settings = dict(data["fusion_options"])
    fusion = FUSIONS[settings.pop("fusion", "mean")](**settings)
    return trained_class(cue)(
        builder=builder,
        cue=replace(cue, trained_size=getattr(builder, "working_size", None)),
        fusion=fusion,
        reinforcement=data["reinforcement"],
        auto_exposure=False,
        closer_look=False,
        training=dict(data["training"]),
    )


def used_options(options: dict[str, Any]) -> dict[str, Any]:
    """Drop those of a builder's options that format 1 allowed where they had no effect."""
    unused = set()
    if "segmenter" in options:
        unused = {name for kind, name in SEGMENTERS.items() if kind != options["segmenter"]}
    elif options.get("start", "superpixels") != "superpixels":
        unused = (
            {"n_superpixels"}
            if isinstance(options["start"], str)
            else {"n_superpixels", "working_size"}
        )
    return {name: value for name, value in options.items() if name not in unused}
