"""Scoring a folder of maps against a folder of masks."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from saltree.batch.files import Pair, listing
from saltree.errors import DatasetError
from saltree.metrics import Evaluation, MapScores, score_map
from saltree.parallel import Failure, map_items

#: Wraps the results as they arrive, given their number, to show progress.
Progress = Callable[[Iterable[Any], int], Iterable[Any]]


def evaluate(
    pairs: list[Pair],
    *,
    rescale: bool = True,
    jobs: int | None = None,
    progress: Progress = lambda results, _: results,
) -> Evaluation:
    """Score maps against their masks, as paired by `pair_with_masks`.

    Raises
    ------
    DatasetError
        If any pair cannot be scored: a score over the rest would pass for one of the whole set.
    """
    evaluation, failures = Evaluation(), []
    for result in progress(map_items(partial(_score, rescale), pairs, jobs), len(pairs)):
        if isinstance(result, Failure):
            failures.append(result)
        else:
            evaluation.add_scores(result)
    if failures:
        raise DatasetError(f"{len(failures)} map(s) cannot be scored: {listing(failures)}")
    return evaluation


def _score(rescale: bool, pair: Pair) -> MapScores:
    return score_map(*pair, rescale=rescale)
