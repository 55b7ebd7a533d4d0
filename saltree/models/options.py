"""How the keywords of `Model.replace` reach the parts of a model."""

from collections.abc import Mapping
from dataclasses import replace
from numbers import Real
from os import PathLike
from typing import Any

from saltree._internal.options import check_choice, check_number
from saltree._internal.parts import OwnFunction, option_fields, option_table, walk, with_options
from saltree.backbones import DINOv2
from saltree.backbones.network import NETWORKS
from saltree.builders import BPT, Builder, ObjectTree
from saltree.builders.base import FunctionBuilder, as_builder
from saltree.cues import SOH, Affinity, Cue, PartitionContrast
from saltree.cues.base import as_cue, needs_of
from saltree.errors import OptionError
from saltree.graph.schema import SIGMA_COLOR
from saltree.models.fusion.base import FUSIONS, LoopyPropagation, as_fusion
from saltree.models.fusion.learned import LearnedPropagation, has_shipped_networks
from saltree.models.learned.cue import Learned, holds_learned

# With None, these count as not given.
_OPTIONAL = ("builder", "hierarchy", "cue", "fusion", "preset", "sigma_color")
# These reach the builder and the model alike, and so serve a graph that is already built too.
_SHARED = ("auto_exposure", "backbone", "device")
# These concern building, whichever part holds them.
_FOR_BUILDING = ("builder", "hierarchy", "closer_look", "decoder", "decoder_digest")


def changed_copy(model: Any, options: Mapping[str, Any]) -> Any:
    """Replace the whole parts first, since they decide which other keywords there are."""
    options = _given(options)
    if not options:
        return model
    if isinstance(options.get("adjacency"), Real):
        raise OptionError(
            "adjacency= says which edges the builder makes; for their strength in the fusion "
            '"lbp", use adjacency_strength='
        )
    copy = _with_whole_parts(model, options)
    options = _spelled_out(copy, options)
    copy = _with_keywords(copy, options)
    table = keyword_table(copy)
    for keyword in options.keys() & table.keys() - {*_SHARED, *_FOR_BUILDING}:
        if "builder" in table[keyword] and len(table[keyword]) > 1:
            raise OptionError(
                f"{keyword}= is an option of both the builder and the model; set it in one"
            )
    copy = _with_other_keywords(copy, {k: v for k, v in options.items() if k not in table})
    for attribute, name in model._needs.items() if copy.cue is model.cue else ():
        if copy._needs.get(attribute) != name:
            raise OptionError(
                f"this model was trained on {attribute!r} of the network {name}; train it anew "
                "for another one"
            )
    record = model.training if _fitted(model) <= _fitted(copy) else {}
    return replace(copy, training={k: v for k, v in record.items() if k != "validation"})


def keyword_table(model: Any) -> dict[str, list[str | None]]:
    """Map each keyword to the parts that take it. None stands for the model's own field."""
    table = option_table(model)
    if model.cue is None:  # then nothing runs but the builder and the user's function
        for parts in table.values():
            parts[:] = [part for part in parts if part in ("builder", "function")]
    return {keyword: parts for keyword, parts in table.items() if parts}


def check_for_built(model: Any, options: Mapping[str, Any]) -> None:
    """Refuse the keywords that a graph which is already built could not obey."""
    for keyword in _given(options):
        parts = keyword_table(model).get(keyword, [])
        if keyword in _FOR_BUILDING or parts == ["builder"]:
            raise OptionError(f"{keyword} is for building, and this hierarchy is already built")


def _with_keywords(model: Any, options: Mapping[str, Any]) -> Any:
    if model.cue is not None:
        return with_options(model, options)
    builder, function = (with_options(part, options) for part in (model.builder, model.function))
    return replace(model, builder=builder, function=function)


def _given(options: Mapping[str, Any]) -> dict[str, Any]:
    return {k: v for k, v in options.items() if v is not None or k not in _OPTIONAL}


def _with_whole_parts(model: Any, options: dict[str, Any]) -> Any:
    """Take the builder, the cue and the fusion out of the options, and put them into a copy."""
    if options.keys() >= {"builder", "hierarchy"}:
        raise OptionError("builder= and hierarchy= are two names of one option; give one")
    builder = _new_builder(model, options.pop("builder", options.pop("hierarchy", model.builder)))
    looks_closer = type(builder) is ObjectTree and model.closer_look
    if model.cue is None:
        return replace(model, builder=builder)
    cue = as_cue(options.pop("cue", model.cue))
    fusion = as_fusion(options.pop("fusion", model.fusion), like=model.fusion)
    if has_shipped_networks(fusion) and fusion != model.fusion:
        if holds_learned(cue):
            raise OptionError(
                'the fusion "learned" is fitted to the scores of soh and hp; fit one to this model '
                "with saltree.train_fusion"
            )
        builder = with_options(builder, {"auto_exposure": True})  # as in its training
    # Without the builder's network, the model holds that itself for as long as the cue needs it.
    lost = None if hasattr(builder, "network") else getattr(model.builder, "network", None)
    network = model.network or lost
    is_network_needed = network is not None and {network.name, None} & {*needs_of(cue).values()}
    return replace(
        model,
        builder=builder,
        cue=cue,
        fusion=fusion,
        network=network if is_network_needed else None,
        closer_look=looks_closer,
        affinity=options.get("affinity", model.affinity),
        name=_name_with(cue, model),
    )


def _new_builder(model: Any, given: Any) -> Builder:
    """A model's own builder, given by name or as its function, keeps the model's settings."""
    old: Builder = model.builder
    new = as_builder(given)
    if isinstance(new, FunctionBuilder):
        is_same = not new.options and getattr(old, "function", None) is new.function
    else:
        is_same = type(new) is type(old)
    if is_same and not isinstance(given, Builder):
        return old
    # A classifier that was trained on trees of colors must not meet trees that layers have shaped.
    if new is not old and holds_learned(model.cue) and getattr(new, "layer_weights", 0) is None:
        return with_options(new, {"layer_weights": 0})
    return new


def _spelled_out(model: Any, options: dict[str, Any]) -> dict[str, Any]:
    """Turn the keywords that stand for others into those."""
    if model.cue is None:
        return options
    if "preset" in options and not holds_learned(model.cue):
        check_choice("preset", options.pop("preset"), ["paper"])
        options = _paper_settings(model, options) | options
    if "sigma_color" in options:
        check_number("sigma_color", sigma := options.pop("sigma_color"))
        if options.get("affinity") is not None:
            raise OptionError("sigma_color= stands for an affinity=; give one of them")
        usual = getattr(model.affinity or model.cue, "distance", "sliced")
        options["affinity"] = Affinity(options.get("distance", usual), sigma)
        if "distance" not in option_fields(model.cue):
            options.pop("distance", None)
    source, held = options.get("backbone"), getattr(model.network, "backbone", None)
    if isinstance(source, str | PathLike) and source not in NETWORKS and isinstance(held, DINOv2):
        # Another place for the weights does not change which weights the cue was trained on.
        options["backbone"] = replace(held, source=source)
    return options


def _paper_settings(model: Any, options: Mapping[str, Any]) -> dict[str, Any]:
    """Return those of Vilaplana's settings that the model's parts use."""
    paper: dict[str, Any] = {}
    if isinstance(model.builder, BPT):
        paper |= {"start": "flat_zones", "cost": "area", "working_size": None}
    if isinstance(model.cue, SOH | PartitionContrast):
        paper["distance"] = "emd"
        if options.get("contrast", getattr(model.cue, "contrast", None)) != "local":
            paper["sigma2"] = 4.0
    if isinstance(model.fusion, LoopyPropagation) and "affinity" not in options:
        paper |= {"distance": "emd", "sigma_color": SIGMA_COLOR}
    return paper


def _with_other_keywords(model: Any, others: dict[str, Any]) -> Any:
    """Hand the keywords that no part names to a user's function that takes any."""
    if not others:
        return model
    # What some fusion takes is a mistake for this one, and nothing for a builder.
    is_of_fusion = any(others.keys() & option_fields(kind).keys() for kind in FUSIONS.values())
    for name in ("function",) if is_of_fusion else ("function", "builder"):
        part = getattr(model, name)
        if isinstance(part, OwnFunction) and part.takes_any_keyword:
            return replace(model, **{name: part.given(others)})
    known = ", ".join(keyword_table(model))
    raise OptionError(f"unknown option {next(iter(others))!r}; the options are {known}")


def _fitted(model: Any) -> set[int]:
    """Identify what training has given a model. Other settings of a part leave that as it is."""
    found = set()
    for part in walk(model):
        if isinstance(part, Learned):
            found.add(id(part.classifier))
        elif isinstance(part, LearnedPropagation):
            found.add(hash(part.networks))
    return found


def _name_with(cue: Cue, model: Any) -> str:
    """Name a model after its new cue, in which the old cue stands for the old model."""
    if cue == model.cue:
        return str(model.name)
    holds_old = any(part is model.cue for part in walk(cue))
    return cue.name.replace(model.cue.name, model.name, 1) if holds_old else cue.name
