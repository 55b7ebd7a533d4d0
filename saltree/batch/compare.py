"""Scoring folders of maps, models and functions against the same masks."""

from __future__ import annotations

import functools
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias, overload

import numpy as np

from saltree._internal.files import PathLike
from saltree._internal.options import check_choice
from saltree._internal.types import Floats
from saltree.batch.cases import Case, trial_of
from saltree.batch.methods import Makers, Method, makers_of, printable
from saltree.datasets import Dataset
from saltree.datasets.dataset import OPTIONS, as_dataset
from saltree.datasets.find import Files
from saltree.errors import OptionError
from saltree.image import Picture
from saltree.metrics import TITLES, Benchmark, Comparison, mean_shift_segments
from saltree.metrics.evaluation import as_row
from saltree.metrics.map_scores import map_for, score_pair
from saltree.metrics.mean_shift import score_segments
from saltree.parallel import Scheduler, Workers

Methods: TypeAlias = Mapping[Any, Method] | Iterable[Method] | Method


@overload
def compare(images: Mapping[str, Dataset], *, methods: Methods, **options: Any) -> Benchmark: ...
@overload
def compare(
    images: Dataset | Files | None,
    masks: Files | None = ...,
    methods: Methods = ...,
    **options: Any,
) -> Comparison: ...
def compare(
    images: Mapping[str, Dataset] | Dataset | Files | None,
    masks: Files | None = None,
    methods: Methods = (),
    *,
    metrics: Sequence[str] | None = None,
    report: PathLike | None = None,
    show: Sequence[str] | None = None,
    rescale: bool = True,
    resize: bool = False,
    partial: bool = False,
    segments: bool = False,
    jobs: int | None = None,
    scheduler: Scheduler = None,
    progress: bool = True,
    **options: Any,
) -> Comparison | Benchmark:
    """Score methods on data sets, image by image, so that their differences get intervals.

    Parameters
    ----------
    images, masks : Dataset, dict of Dataset, path, or list of paths
        A `saltree.Dataset` alone, several by name, or the pictures and masks of one. `images` can
        be None if all methods are maps in files.
    methods : dict by name, or list
        Each is a model (a `Model`, its name, its file or a cue); a dict of the options of
        `saltree.saliency`, so that a ``ParameterGrid`` is a list of methods; a folder or list of
        maps; or any function from an RGB array to a map. Given saved graphs, a function gets the
        `Hierarchy`. Maps that are computed are scored as if saved in 8 bits. With named data sets,
        a folder of maps has a subfolder of each name, or ``{dataset}`` in its path stands for it.
    metrics : list of str, optional
        The scores that the tables show, by their keys in `saltree.metrics.TITLES`.
    report : path, optional
        A folder for the tables, a grid of pictures and maps, each image's scores, the plots and
        the sheets of worst cases.
    show : list of str, optional
        The pictures of that grid, such as ``"0012"`` or ``"ECSSD/0012"``. By default about six,
        spread evenly over the data sets.
    rescale : bool
        Stretch each map to 0-1 first, as published tables do.
    resize : bool
        Resize a map of another size to that of its mask.
    partial : bool
        Score only the masks for which the first method has a map or an image.
    segments : bool
        Also score by the pictures' mean-shift segments, as Kong et al. do.
    jobs, scheduler, progress : optional
        As in `saltree.batch.Plan.results`.
    **options
        Those of `saltree.Dataset`, and those of `saltree.saliency` for the methods that are models.
        A function finds layers in its picture's ``layers``.

    Returns
    -------
    Comparison or Benchmark
        Printing a `Comparison` gives the scores, and each method's difference from the first.
        Named data sets give a `Benchmark`, which holds one for each and prints a paper's table.

    Raises
    ------
    DatasetError
        If a file lacks its partner, or any image cannot be scored.

    Examples
    --------
    >>> import tempfile, saltree
    >>> from sklearn.model_selection import ParameterGrid
    >>> photo, grid = saltree.demo_photo()[::4, ::4], ParameterGrid({"levels": [3, 6]})
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     saltree.write_png(f"{folder}/images/a.png", photo)
    ...     saltree.write_png(f"{folder}/masks/a.png", photo[..., 2] > 128)
    ...     saltree.compare(f"{folder}/images", f"{folder}/masks", grid, model="hp").methods
    ['levels=3', 'levels=6']
    """
    workers, metrics = Workers(jobs, scheduler, progress), _checked_metrics(metrics, segments)
    datasets = _by_name(images)
    others = {name: value for name, value in options.items() if name not in OPTIONS}
    trials = {
        name: trial_of(as_dataset(datasets[name], masks, options)[0], makers, partial, segments)
        for name, makers in zip(datasets, makers_of(methods, others, datasets), strict=True)
    }
    if report is not None:
        from saltree.batch.report import Report  # matplotlib is slow to import

        planned = Report(Path(report), trials, _listed(show))
    elif show is not None:
        raise OptionError("show= chooses the pictures of a report; name its folder with report=")

    comparisons = {}
    for name, (makers, cases, _) in trials.items():
        score = functools.partial(_score, makers, rescale, resize, segments)
        rows = dict(zip(makers, np.stack(list(workers.map_all(score, cases)), axis=1), strict=True))
        title = f"{len(cases)} images" if name is None else printable(name)
        comparisons[title] = Comparison([case.name for case in cases], rows, metrics)
    benchmark = Benchmark(comparisons, metrics)
    if report is not None:
        planned.write(benchmark, Workers(jobs, scheduler))
    return benchmark if isinstance(images, Mapping) else benchmark[title]


def _by_name(datasets: Any) -> dict[str | None, Any]:
    if not isinstance(datasets, Mapping):
        return {None: datasets}
    is_named = all(isinstance(k, str) and k and isinstance(v, Dataset) for k, v in datasets.items())
    if not datasets or not is_named:
        raise OptionError('give data sets by name, as in {"ECSSD": saltree.Dataset(images, masks)}')
    return dict(datasets)


def _listed(names: str | Iterable[str] | None) -> list[str]:
    return [] if names is None else [names] if isinstance(names, str) else [*dict.fromkeys(names)]


def _checked_metrics(metrics: str | Sequence[str] | None, segments: bool) -> list[str]:
    keys = _listed(metrics)
    for key in keys:
        check_choice("a metric", key, TITLES)
    if keys and segments != any(key.startswith("segment") for key in keys):
        raise OptionError("segments=True and the metrics named segment_... need each other")
    return keys


def _score(makers: Makers, rescale: bool, resize: bool, segments: bool, case: Case) -> Floats:
    example, rows = case.example, []
    picture = example.read_image() if segments else None
    labels = mean_shift_segments(picture) if isinstance(picture, Picture) else None
    truth = example.read_mask()
    for saliency in case.maps(makers):
        values = map_for(truth, saliency, example.mask, rescale=rescale, resize=resize)
        row = as_row(score_pair(values, truth))
        rows.append(
            row if labels is None else np.append(row, score_segments(values, truth, labels))
        )
    return np.array(rows)
