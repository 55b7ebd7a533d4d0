"""Pairing the files of two folders by name."""

import os
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import TypeAlias

from saltree.datasets.find import Files, Found, find_layers, refuse
from saltree.errors import DatasetError, OptionError
from saltree.image.layers import LayerSource, layer_sources

#: For each layer's name, its folder or files.
LayerFolders: TypeAlias = Mapping[str, Files | LayerSource]
_SEPARATORS = "-_. "
# These say what a file holds. Other affixes could tell two sets apart, as in train_1 and test_1.
_ROLES = ("gt", "mask", "label", "seg", "segmentation", "alpha", "matte", "rgb", "color", "colour")


def partners(
    names: Mapping[Path, str], others: Found, noun: str, role: str = ""
) -> dict[Path, Path]:
    """Return for each file the one of its name among `others`, or refuse those that have none.

    One file is the partner of one, whatever their names. `role` is as in `match_names`.
    """
    if len(names) == 1 and others.root in others.names:
        return dict.fromkeys(names, others.root)
    by_name = {name: path for path, name in others.names.items()}
    matched = match_names(set(names.values()), by_name, role)
    refuse([path for path in names if names[path] not in matched], f"no {noun} in {others.root}")
    return {path: by_name[matched[name]] for path, name in names.items()}


def layer_files(
    names: Mapping[Path, str], layers: LayerFolders | None
) -> dict[Path, dict[str, LayerSource]]:
    """Return for each picture or saved graph its file in each folder of layers."""
    found: dict[Path, dict[str, LayerSource]] = {path: {} for path in names}
    for name, layer in layer_sources(layers).items():
        if not isinstance(layer.source, Iterable | os.PathLike) or hasattr(layer.source, "shape"):
            raise OptionError(f"for files, the layer {name!r} is a folder, or the paths of files")
        files = partners(names, find_layers(layer.source), f"layer {name!r}", role=name)
        for path, file in files.items():
            if file.resolve() == path.resolve():
                raise DatasetError(
                    f"{path} would be its own layer {name!r}; keep layers in a folder of their own"
                )
            found[path][name] = replace(layer, source=file)
    return found


def layer_paths(layers: LayerFolders | None) -> list[Path]:
    """Return the layers that are given as one folder or file."""
    sources = (each.source for each in layer_sources(layers).values())
    return [Path(each) for each in sources if isinstance(each, str | os.PathLike)]


def match_names(names: Collection[str], others: Collection[str], role: str = "") -> dict[str, str]:
    """Return the partner among `others` of each name that has one.

    If no two names are equal, a prefix or suffix that all names of one side have is set aside.
    If both sides have one, one of them must say what its files hold: a word such as ``gt`` or
    ``rgb``, or `role`. Affixes that give different partners are refused.
    """
    equal = set(names).intersection(others)
    if equal or not (names and others):
        return {name: name for name in equal}
    roles, is_one_pair = {"", *_ROLES, role.casefold()}, len(names) == len(others) == 1
    readings = product(_cores(names, roles, is_one_pair), _cores(others, roles, is_one_pair))
    pairings = {
        frozenset((own[core], other[core]) for core in own if core in other)
        for (is_role, own), (is_other_role, other) in readings
        if is_role or is_other_role
    } - {frozenset()}
    if len(pairings) > 1:
        disputed = sorted(frozenset.union(*pairings) - frozenset.intersection(*pairings))
        ways = ", or ".join(f"{name} with {other}" for name, other in disputed[:2])
        raise DatasetError(f"the names pair in more than one way: {ways}; rename the files")
    return dict(*pairings)


def _cores(
    names: Collection[str], roles: set[str], is_one_pair: bool
) -> Iterator[tuple[bool, dict[str, str]]]:
    """For each affix, yield whether it is none or a role, and the names by what is left of them."""
    parts = [name.rpartition("/") for name in names]
    stems = [stem for _, _, stem in parts]
    suffixes = [each[::-1] for each in _prefixes([stem[::-1] for stem in stems])]
    for prefix, suffix in product(_prefixes(stems), suffixes):
        is_role = (prefix + suffix).strip(_SEPARATORS).casefold() in roles
        shows_pattern = is_role or is_one_pair or len(stems) > 1  # cat_left alone is not cat
        if shows_pattern and len(prefix + suffix) < min(map(len, stems)):
            cores = (a + b + c.removeprefix(prefix).removesuffix(suffix) for a, b, c in parts)
            yield is_role, dict(zip(cores, names, strict=True))


def _prefixes(stems: list[str]) -> list[str]:
    """Return the common prefixes that end in a separator. A bare number names another picture."""
    common = os.path.commonprefix(stems)  # noqa: RUF071 (these are no paths)
    prefixes = (common[: k + 1] for k, letter in enumerate(common) if letter in _SEPARATORS)
    return ["", *(prefix for prefix in prefixes if any(map(str.isalpha, prefix)))]
