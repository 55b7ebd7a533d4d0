"""A conformance check for users' own cues."""

import copy
from collections.abc import Iterator
from typing import Any

import numpy as np

from saltree.builders import bpt
from saltree.cues.base import Cue, CueLike, as_cue
from saltree.errors import CueError
from saltree.graph import Hierarchy, Regions


def check_cue(cue: CueLike, h: Hierarchy | None = None) -> None:
    """Raise a `CueError` that says what is wrong with a cue, if anything is.

    A cue must give every node a finite number, or vectors of one length. It must give the same
    scores twice, and leave the graph as it is.

    Parameters
    ----------
    h : Hierarchy, optional
        Try the cue on a copy of this graph, as it must be if it reads your own attributes. By
        default it is tried on small graphs that include the cases which cues tend to miss.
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
    yield "a picture of one color", bpt(np.full_like(picture, 90), 6)
    yield "a single region", bpt(picture, 1)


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
