"""A conformance check for users' own cues."""

from __future__ import annotations

import copy
from collections.abc import Iterator
from typing import Any

import networkx as nx
import numpy as np

from saltree.builders import bpt
from saltree.cues.base import Cue, CueLike, as_cue
from saltree.errors import CueError
from saltree.graph import Hierarchy, Regions


def check_cue(cue: CueLike, h: Hierarchy | None = None) -> None:
    """Try a cue on some graphs, and say what is wrong with it, if anything is.

    A cue must give every region a finite number, or vectors of one length. It must give the same
    scores twice, and leave the graph as it is.

    Parameters
    ----------
    cue : cue, or function of one Region
        The cue to try.
    h : Hierarchy, optional
        Try the cue on a copy of this graph, as it must be if it reads your own attributes. By
        default it is tried on a small merge tree, a stack of levels, a tree with a node and edges
        that a user has added, a picture of one color, and a single region.

    Raises
    ------
    CueError
        With each problem, and the first graph that showed it.

    Examples
    --------
    >>> import saltree
    >>> saltree.check_cue(lambda region: region.lab[0])
    >>> saltree.check_cue(lambda region: region.parent.area)  # doctest: +ELLIPSIS
    Traceback (most recent call last):
    saltree.errors.CueError: cue lambda failed its check
    - on a merge tree: it raises AttributeError: ...
    """
    cue = as_cue(cue)
    problems: dict[str, str] = {}
    for case, graph in _samples() if h is None else [("your graph", h)]:
        problem = _find_problem(cue, copy.deepcopy(graph))
        if problem is not None:
            problems.setdefault(problem, case)
    if problems:
        lines = [f"- on {case}: {problem}" for problem, case in problems.items()]
        raise CueError("\n".join([f"cue {cue.name} failed its check", *lines]))


def _samples() -> Iterator[tuple[str, Hierarchy]]:
    picture = np.random.default_rng(0).integers(60, 120, (24, 32, 3), dtype=np.uint8)
    picture[6:16, 10:22] += np.array([120, 20, 0], np.uint8)
    tree = bpt(picture, 12)
    yield "a merge tree", tree
    yield "a stack of levels", tree.levels([12, 5, 2])
    yield "a tree with a node and edges of a user's own", _with_own_parts(tree)
    yield "a picture of one color", bpt(np.full_like(picture, 90), 6)
    yield "a single region", bpt(picture, 1)


def _with_own_parts(tree: Hierarchy) -> Hierarchy:
    h = copy.deepcopy(tree)
    h.add_node("background")
    h.add_edge("background", 0, kind="own", weight=1.0)
    h.add_edge(*next(nx.non_edges(tree)), kind="own", weight=1.0)
    return h


def _find_problem(cue: Cue, h: Hierarchy) -> str | None:
    before = copy.deepcopy(_contents(h))
    try:
        first = cue(Regions(h))
        change = _first_change(before, _contents(h))
        if change is not None:
            return f"it changes the graph ({change}); return values instead of storing them"
        if not np.array_equal(first, cue(Regions(h))):
            return "it gives other scores the second time; seed its randomness and keep no state"
    except CueError as error:
        return str(error)
    except Exception as error:
        return f"it raises {type(error).__name__}: {error}"
    return None


def _contents(h: Hierarchy) -> dict[str, dict[str, Any]]:
    nodes = {f"node {node}": data for node, data in h.nodes(data=True)}
    edges = {f"edge ({u}, {v})": data for u, v, data in h.edges(data=True)}
    return {"h.graph": h.graph} | nodes | edges


def _first_change(
    before: dict[str, dict[str, Any]], after: dict[str, dict[str, Any]]
) -> str | None:
    for item in before | after:
        if item not in before or item not in after:
            return f"{item} was {'removed' if item in before else 'added'}"
        for key in before[item] | after[item]:
            try:
                np.testing.assert_equal(after[item].get(key), before[item].get(key))
            except AssertionError:
                return f"{key!r} of {item}"
    return None
