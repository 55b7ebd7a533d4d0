"""Turning the data of an earlier model file into that of the current format."""

from collections.abc import Iterator
from typing import Any

from saltree.builders.base import BUILDERS
from saltree.models.fusion.base import FUSIONS


def _part(kind: str, /, **parameters: Any) -> dict[str, Any]:
    return {"built_in": kind, "parameters": parameters}


_TRAINED = {"attribute": "probability", "auto_exposure": True}
#: Format 2 had a class for each kind of model. These are the fields that the class stood for.
_CLASSES: dict[str, dict[str, Any]] = {
    "Model": {},
    "SOHModel": {"attribute": "soh"},
    "HPModel": {"attribute": "hp", "levels": "auto"},
    "TrainedModel": _TRAINED,
    "CompactModel": _TRAINED,
    "DinoModel": _TRAINED,
}
#: Two of them left an attribute of a network on the nodes, whatever their cue. Each has here that
#: attribute, the network, and the cue that asks for it by itself.
_PROVIDED = {
    "CompactModel": ("decoder_saliency", "compact", _part("DecoderSaliency", backbone="compact")),
    "DinoModel": ("dino", "dino", _part("Dino")),
}


def migrated(data: dict[str, Any]) -> dict[str, Any]:
    """Bring a file's data up to date, one format at a time."""
    for step in (_from_format_1, _from_format_2)[data["version"] - 1 :]:
        data = step(data)
    return data


def _from_format_1(data: dict[str, Any]) -> dict[str, Any]:
    if "learned" not in data["cue"]:
        raise ValueError("it holds no classifier")
    if data["hierarchy"] not in BUILDERS:
        raise ValueError(f"there is no builder {data['hierarchy']!r}")
    builder, options = BUILDERS[data["hierarchy"]], used_options(data["hierarchy_options"])
    size = options.get("working_size", getattr(builder, "working_size", None))
    data["cue"]["parameters"]["trained_size"] = size
    settings = dict(data["fusion_options"])
    reads_dino = any(part.get("built_in") == "Dino" for part in _parts(data["cue"]))
    return _part(
        "DinoModel" if reads_dino else "TrainedModel",
        builder=_part(builder.__name__, **options),
        cue=data["cue"],
        fusion=_part(FUSIONS[settings.pop("fusion", "mean")].__name__, **settings),
        reinforcement=data["reinforcement"],
        auto_exposure=False,
        closer_look=False,
        training=_mapping(data["training"]),
    )


def used_options(options: dict[str, Any]) -> dict[str, Any]:
    """Drop those of a builder's options that format 1 allowed where they had no effect."""
    unused = set()
    if "segmenter" in options:
        unused = {"k" if options["segmenter"] == "slic" else "n_superpixels"}
    elif not isinstance(start := options.get("start", "superpixels"), str):
        unused = {"n_superpixels", "working_size"}
    elif start != "superpixels":
        unused = {"n_superpixels"}
    return {name: value for name, value in options.items() if name not in unused}


def _from_format_2(data: dict[str, Any]) -> dict[str, Any]:
    kind = data["built_in"]
    if kind not in _CLASSES:
        raise ValueError("it holds no model")
    fields = _CLASSES[kind] | {k: v for k, v in data["parameters"].items() if v is not None}
    for part in _parts(fields):
        if part.get("built_in") == "Compact":
            part["parameters"]["weights"] = "compact"
        if part.get("built_in") == "ObjectTree":
            tree = part["parameters"]
            network = {k: tree.pop(k, None) for k in ("backbone", "decoder", "decoder_digest")}
            network["backbone"] = network["backbone"] or "compact"
            tree["network"] = _part("Network", **network)
    if _CLASSES[kind] is _TRAINED and fields["builder"].get("built_in") == "BPT":
        tree = fields["builder"]["parameters"]
        tree["layer_weights"] = tree.get("layer_weights") or 0
    backbone = fields.pop("backbone", None)
    if kind in _PROVIDED:
        attribute, name, cue = _PROVIDED[kind]
        if not any(part == cue for part in _parts(fields["cue"])):
            fields["cue"] = _part("Needs", cue=fields["cue"], attribute=attribute, network=name)
        tree = fields["builder"].get("parameters", {}).get("network", _part("Network"))
        if backbone is not None:  # the builder had it too, unless that ran another network
            is_same = tree["parameters"].get("backbone") == backbone
            fields["network"] = tree if is_same else _part("Network", backbone=backbone)
    return data | _part("Model", **fields)


def _mapping(value: Any) -> Any:
    if isinstance(value, dict):
        return {"mapping": [[key, _mapping(each)] for key, each in value.items()]}
    return value


def _parts(data: Any) -> Iterator[dict[str, Any]]:
    """Yield each dict in some data, at any depth, but for the numbers of classifiers."""
    if isinstance(data, dict):
        yield data
        data = [value for key, value in data.items() if key != "learned"]
    for each in data if isinstance(data, list) else ():
        yield from _parts(each)
