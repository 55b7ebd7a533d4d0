"""Cues from plain functions."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from saltree.cues.base import ArrayCue, Cue, RegionCue
from saltree.graph import Region, Regions


def cue(function: Callable[[Region], Any]) -> Cue:
    """Make a cue of a function that scores one region.

    Parameters
    ----------
    function : callable
        From a `Region` to a finite number, or to a vector that is equally long for all regions.

    Returns
    -------
    Cue
        It has the function's name.

    Raises
    ------
    CueError
        If `function` cannot be called.

    Examples
    --------
    >>> import saltree
    >>> @saltree.cue
    ... def warmth(region):
    ...     return max(region.lab[1], 0)
    >>> (saltree.cues.SOH() * warmth).name
    'soh * warmth'
    """
    return RegionCue(function)


def array_cue(function: Callable[[Regions], Any]) -> Cue:
    """Make a cue of a function that scores all regions at once.

    Parameters
    ----------
    function : callable
        From `Regions` to an array or tensor with a number or vector for each row, or to a dict or
        pandas Series by node.

    Returns
    -------
    Cue
        It has the function's name.

    Raises
    ------
    CueError
        If `function` cannot be called.

    Examples
    --------
    >>> import saltree
    >>> @saltree.array_cue
    ... def n_leaves(regions):
    ...     return regions.over_descendants(regions.is_leaf)
    >>> float(saltree.score(saltree.bpt(saltree.demo_photo(), 10), n_leaves)[-1])
    10.0
    """
    return ArrayCue(function)
