"""The two models of V. Vilaplana, "Saliency maps on image hierarchies", 2015."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from saltree.cues import SOH, PartitionContrast
from saltree.models.model import Model

#: Saliency over the hierarchy (section 4.2): score every node, and average along ancestors.
soh = Model(cue=SOH(), attribute="soh", name="soh")

#: Saliency on a hierarchy of partitions (section 4.1): score each of a few levels, and fuse them.
hp = Model(cue=PartitionContrast(), levels="auto", attribute="hp", name="hp")


def HPModel(**fields: Any) -> Model:  # noqa: N802
    """Return the model "hp" with other parts.

    Parameters
    ----------
    **fields
        Those of `Model`, such as ``builder``, ``fusion`` and ``levels``.

    Returns
    -------
    Model
        It scores a stack of levels, and writes ``hp``, its factors and ``saliency`` on the nodes.

    Examples
    --------
    >>> import saltree
    >>> saltree.models.HPModel(levels=[50, 12, 3])(saltree.bpt(saltree.demo_photo())).structure
    'stack'
    """
    return replace(hp, **fields)
