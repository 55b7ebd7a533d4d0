"""Pairing names that differ by a common prefix or suffix, as ``a_sal_fuse`` and ``a`` do."""

from collections.abc import Collection, Iterator
from itertools import product, takewhile

from saltree.errors import DatasetError

_SEPARATORS = "-_. "
# These say what a file holds. Other affixes could tell two sets apart, as in train_1 and test_1.
_ROLES = ("gt", "mask", "label", "seg", "segmentation", "alpha", "matte", "rgb", "color", "colour")


def match_names(names: Collection[str], others: Collection[str], role: str = "") -> dict[str, str]:
    """Return the partner among `others` of each name that has one.

    Affixes are tried only if no two names are equal. If both sides have one, one of them must
    say what its files hold: a word such as ``gt`` or ``rgb``, or `role`.

    Raises
    ------
    DatasetError
        If different affixes give different partners.
    """
    if not (names and others):
        return {}
    if equal := set(names).intersection(others):
        return {name: name for name in equal}
    is_one_pair = len(names) == len(others) == 1
    roles = {"", *_ROLES, role.casefold()}
    readings = product(_stripped(names, roles, is_one_pair), _stripped(others, roles, is_one_pair))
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


def _stripped(
    names: Collection[str], roles: set[str], is_one_pair: bool
) -> Iterator[tuple[bool, dict[str, str]]]:
    """Yield the names by their core, for each affix, and whether that is none or a role."""
    parts = [name.rpartition("/") for name in names]
    stems = [stem for _, _, stem in parts]
    suffixes = [each[::-1] for each in _prefixes([stem[::-1] for stem in stems])]
    shortest = min(map(len, stems))
    for prefix, suffix in product(_prefixes(stems), suffixes):
        if prefix + suffix and len(prefix + suffix) >= shortest:
            continue
        is_role = (prefix + suffix).strip(_SEPARATORS).casefold() in roles
        if len(stems) == 1 and not (is_role or is_one_pair):
            continue  # one file shows no pattern: cat_left is not cat
        cores = (
            folder + slash + stem.removeprefix(prefix).removesuffix(suffix)
            for folder, slash, stem in parts
        )
        yield is_role, dict(zip(cores, names, strict=True))


def _prefixes(stems: list[str]) -> list[str]:
    """Return the common prefixes that end in a separator. A bare number names another picture."""
    prefixes = [stems[0][: k + 1] for k, each in enumerate(stems[0]) if each in _SEPARATORS]
    common = takewhile(lambda prefix: all(stem.startswith(prefix) for stem in stems), prefixes)
    return ["", *(prefix for prefix in common if any(map(str.isalpha, prefix)))]
