"""Scoring maps, or a method, against a folder of masks."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from saltree._files import PathLike
from saltree.batch.files import Pair, listing, pair_with_masks
from saltree.errors import DatasetError
from saltree.image import ImageLike
from saltree.metrics import (
    Evaluation,
    MapScores,
    mean_shift_segments,
    score_map,
    segment_precision_recall,
    segment_summary,
)
from saltree.parallel import Failure, map_items

Result = TypeVar("Result")

#: Wraps the results as they arrive, given their number, to show progress.
Progress = Callable[[Iterable[Any], int], Iterable[Any]]

_MOST_FAILURES = 20


def silent(results: Iterable[Any], total: int) -> Iterable[Any]:
    return results


def all_results(
    function: Callable[[Any], Result], items: Sequence[Any], jobs: int | None, progress: Progress
) -> Iterator[Result]:
    """Map over a data set, and raise if any item fails: the rest would pass for the whole."""
    failures = []
    for result in progress(map_items(function, items, jobs), len(items)):
        if not isinstance(result, Failure):
            yield result
            continue
        failures.append(result)
        if len(failures) == _MOST_FAILURES:
            raise DatasetError(f"stopped after {len(failures)} failures: {listing(failures)}")
    if failures:
        raise DatasetError(f"{len(failures)} file(s) failed: {listing(failures)}")


def evaluate(
    pairs: Sequence[Pair],
    *,
    method: Callable[[Path], ImageLike] | None = None,
    rescale: bool = True,
    jobs: int | None = None,
    progress: Progress = silent,
) -> Evaluation:
    """Score maps against their masks, as paired by `pair_with_masks`.

    Parameters
    ----------
    method : callable, optional
        Makes the map of an image, given its path. By default the pairs hold the maps themselves.

    Raises
    ------
    DatasetError
        If any pair cannot be scored.
    """
    evaluation = Evaluation()
    for scores in all_results(partial(_score, method, rescale), pairs, jobs, progress):
        evaluation.add_scores(scores)
    return evaluation


def _score(method: Callable[[Path], ImageLike] | None, rescale: bool, pair: Pair) -> MapScores:
    return score_map(method(pair.image) if method else pair.image, pair.mask, rescale=rescale)


def evaluate_by_segments(
    pairs: Sequence[Pair],
    images: PathLike,
    masks: PathLike,
    *,
    rescale: bool = True,
    jobs: int | None = None,
    progress: Progress = silent,
) -> dict[str, float]:
    """Score maps by the mean-shift segments of their images that are above twice the mean."""
    pictures = {pair.mask: pair.image for pair in pair_with_masks(images, masks, partial=True)}
    missing = [pair for pair in pairs if pair.mask not in pictures]
    if missing:
        raise DatasetError(f"no image in {images} for {listing(missing)}")
    items = [(*pair, pictures[pair.mask]) for pair in pairs]
    return segment_summary(all_results(partial(_score_segments, rescale), items, jobs, progress))


def _score_segments(rescale: bool, paths: tuple[Path, Path, Path]) -> tuple[float, float]:
    saliency, mask, image = paths
    return segment_precision_recall(saliency, mask, mean_shift_segments(image), rescale=rescale)
