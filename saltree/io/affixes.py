"""Pairing names that differ by a common prefix or suffix, as ``a_sal_fuse`` and ``a`` do."""

import re
from collections.abc import Collection, Iterator
from itertools import product, takewhile

from saltree.errors import DatasetError

_SEPARATOR = re.compile(r"[-_. ]")
# Any other affix on both sides could tell two sets apart, as in train_1 and test_1.
_MASK_AFFIX = re.compile(r"[-_. ]*(gt|mask|label|seg|segmentation|alpha|matte)?[-_. ]*", re.I)


def match_names(names: Collection[str], others: Collection[str]) -> dict[str, str]:
    """Return the partner among `others` of each name that has one.

    Affixes are tried only if no two names are equal.

    Raises
    ------
    DatasetError
        If different affixes give different partners.
    """
    if equal := set(names).intersection(others):
        return {name: name for name in equal}
    is_one_pair = len(names) == len(others) == 1
    readings = product(_stripped(names, is_one_pair), _stripped(others, is_one_pair))
    pairings = {
        frozenset((own[core], other[core]) for core in own if core in other)
        for (is_plain, own), (is_other_plain, other) in readings
        if is_plain or is_other_plain
    } - {frozenset()}
    if len(pairings) > 1:
        disputed = sorted(frozenset.union(*pairings) - frozenset.intersection(*pairings))
        ways = ", or ".join(f"{name} with {other}" for name, other in disputed[:2])
        raise DatasetError(f"the names pair in more than one way: {ways}; rename the files")
    return dict(*pairings)


def _stripped(names: Collection[str], is_one_pair: bool) -> Iterator[tuple[bool, dict[str, str]]]:
    """Yield the names by their core, for each affix, and whether that is none or a mask's."""
    parts = [name.rpartition("/") for name in names]
    # One file shows no pattern: cat_left is not cat.
    stems = [stem for _, _, stem in parts] if len(parts) > 1 or is_one_pair else [""]
    suffixes = [each[::-1] for each in _prefixes([stem[::-1] for stem in stems])]
    shortest = min(map(len, stems))
    for prefix, suffix in product(_prefixes(stems), suffixes):
        if prefix + suffix and len(prefix + suffix) >= shortest:
            continue
        cores = (
            folder + slash + stem.removeprefix(prefix).removesuffix(suffix)
            for folder, slash, stem in parts
        )
        yield bool(_MASK_AFFIX.fullmatch(prefix + suffix)), dict(zip(cores, names, strict=True))


def _prefixes(stems: list[str]) -> list[str]:
    """Return the common prefixes that end in a separator. A bare number names another picture."""
    prefixes = [stems[0][: match.end()] for match in _SEPARATOR.finditer(stems[0])]
    common = takewhile(lambda prefix: all(stem.startswith(prefix) for stem in stems), prefixes)
    return ["", *(prefix for prefix in common if any(map(str.isalpha, prefix)))]
