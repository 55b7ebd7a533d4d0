"""Storing a cue's scores, and those of its factors, on the nodes."""

from __future__ import annotations

from saltree._internal.types import Floats
from saltree.backbones import Network
from saltree.builders.object_tree import note_source
from saltree.cues.base import CueLike, as_cue
from saltree.errors import CueError
from saltree.graph import Hierarchy, Regions
from saltree.graph.schema import (
    DECODER_SALIENCY,
    FACTORS,
    RESERVED_ATTRIBUTES,
    check_keeps_features,
)


def score(
    h: Hierarchy | Regions, cue: CueLike, name: str | None = None, *, factors: bool = False
) -> Floats:
    """Score every node, and store the result as a node attribute.

    Parameters
    ----------
    h : Hierarchy, or its Regions
        Steps that are given the same `Regions` share that read of the graph.
    cue : cue, function of one Region, str, dict, array or tensor
        What gives each node a number or a vector. A name is that of a node attribute, a dict is
        by node, and an array or tensor is in ascending order of id.
    name : str, optional
        The attribute to write. The default is the cue's own name.
    factors : bool
        Also store each cue that `cue` combines, as ``"<name>.<its name>"``. Factors that an
        earlier call stored for this name are removed in any case.

    Returns
    -------
    ndarray
        The scores, in ascending order of node id.

    Raises
    ------
    CueError
        If a node gets no value, or one that is not finite.
    OptionError
        If `name` is that of a network's features on this graph, such as ``embedding``.

    Examples
    --------
    >>> import saltree
    >>> h = saltree.bpt(saltree.demo_photo(), 10)
    >>> saltree.score(h, lambda region: region.lab[0] > 50, "bright").shape
    (19,)
    >>> h.nodes[h.root]["bright"]
    0.0
    """
    cue, regions = as_cue(cue), Regions.of(h)
    if name is None:
        name = cue.name
        if name in RESERVED_ATTRIBUTES:
            raise CueError(f"cue {name} would overwrite the node attribute {name!r}; pass name=")
    is_of_network = name == cue.name and name in cue.needs
    if not is_of_network:
        check_keeps_features(regions.graph, name)
    columns = {name: cue(regions)}
    for factor in {id(factor): factor for factor in cue.factors if factors}.values():
        key = f"{name}.{factor.name}"
        while key in columns:
            key += "'"
        columns[key] = factor(regions)
    # The factors of an earlier cue would pass for this one's.
    regions.erase(factor_names(regions.graph, name))
    _list_factors(regions.graph, name, list(columns)[1:])
    for key, values in columns.items():
        regions.write(key, values)
    if is_of_network and name == DECODER_SALIENCY and (network := cue.needs[name]):
        note_source(regions.graph, name, Network(network))
    return columns[name].copy()


def _list_factors(h: Hierarchy, name: str, factors: list[str]) -> None:
    listed = h.graph.get(FACTORS, {})
    if factors or factor_names(h, name) or any(name in names for names in listed.values()):
        # An attribute that is written by its own name stops being the factor of another.
        others = {key: [each for each in names if each != name] for key, names in listed.items()}
        h.graph[FACTORS] = others | {name: factors}  # a new dict, since copies share the old one


def factor_names(h: Hierarchy, name: str) -> list[str]:
    """Return the attributes that `score` wrote as the factors of the attribute `name`."""
    return list(h.graph.get(FACTORS, {}).get(name, ()))
