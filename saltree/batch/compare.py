"""Scoring folders of maps, models and functions against the same masks."""

import functools
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, cast

import numpy as np

from saltree._internal.files import PathLike
from saltree._internal.types import Floats
from saltree.batch.cases import Case, Makers, find_cases, printable
from saltree.cues import Cue
from saltree.errors import OptionError
from saltree.image import ImageLike
from saltree.image.masks import MaskValues
from saltree.io.sources import is_graph_file
from saltree.metrics import Comparison, mean_shift_segments
from saltree.metrics.evaluation import as_row
from saltree.metrics.map_input import read_pair
from saltree.metrics.map_scores import score_pair
from saltree.metrics.mean_shift import score_segments
from saltree.models import NodeModel, Pipeline
from saltree.models.registry import MODELS, is_model_file
from saltree.models.spec import own_name
from saltree.parallel import Scheduler, Workers

#: A model, a folder of maps, or a function from image to map.
Method = PathLike | NodeModel | Cue | Callable[[Any], ImageLike]


def compare(
    images: PathLike | None,
    masks: PathLike,
    methods: Mapping[str, Method] | Iterable[Method] | Method,
    *,
    report: PathLike | None = None,
    rescale: bool = True,
    resize: bool = False,
    partial: bool = False,
    segments: bool = False,
    object_values: MaskValues = None,
    ignore_values: MaskValues = None,
    jobs: int | None = None,
    scheduler: Scheduler = None,
    progress: bool = True,
    **options: Any,
) -> Comparison:
    """Score methods on a data set, image by image, so that their differences get intervals.

    Parameters
    ----------
    images : path or None
        A folder of pictures or saved graphs. It can be None if every method is a folder of maps.
    masks : path
        The true masks. Files pair by their path without suffix, and without any prefix or suffix
        that all names of one folder have.
    methods : dict by name, or list
        Each is a model (its name, its file, a trained one or a cue), a folder of maps, or any
        function from an RGB array to a map. Given saved graphs, a function gets the `Hierarchy`.
        Maps that are computed are scored as if saved in 8 bits.
    report : path, optional
        A folder for the tables, each image's scores, the plots and the sheets of worst cases.
    rescale : bool
        Stretch each map to 0-1 first, as published tables do.
    resize : bool
        Resize a map of another size to that of its mask.
    partial : bool
        Score only the masks for which the first method has a map or an image.
    segments : bool
        Also score by the pictures' mean-shift segments, as Kong et al. do.
    object_values, ignore_values : int or iterable of int, optional
        The masks' values for the object, and for pixels that count in no score.
    jobs, scheduler, progress
        As in `saltree.batch.Plan.results`.
    **options
        Those of `saltree.saliency`, for the methods that are models.

    Raises
    ------
    DatasetError
        If a file lacks its partner, or any image cannot be scored.
    """
    workers = Workers(jobs, scheduler, progress)
    named = _named(methods)
    if "model" in options or (options and not any(map(_is_model, named.values()))):
        raise OptionError(f"{', '.join(options)}: these options are for models among the methods")
    makers = {name: _maker(method, options) for name, method in named.items()}
    cases = find_cases(
        images,
        masks,
        makers,
        partial=partial,
        object_values=object_values,
        ignore_values=ignore_values,
    )
    if segments and any(case.image is None or is_graph_file(case.image) for case in cases):
        raise OptionError("segments need the pictures themselves: pass images=")
    if report is None:
        return score_cases(
            makers, cases, workers, rescale=rescale, resize=resize, segments=segments
        )

    from saltree.batch.report import prepare_report, write_report  # slow to import

    folders = [each for each in (masks, images, *makers.values()) if each and not callable(each)]
    prepare_report(Path(report), folders)
    comparison = score_cases(
        makers, cases, workers, rescale=rescale, resize=resize, segments=segments
    )
    write_report(Path(report), comparison, makers, cases, Workers(jobs, scheduler))
    return comparison


def score_cases(
    makers: Makers,
    cases: Sequence[Case],
    workers: Workers,
    *,
    rescale: bool = True,
    resize: bool = False,
    segments: bool = False,
) -> Comparison:
    rows = np.stack(
        list(workers.map_all(functools.partial(_score, makers, rescale, resize, segments), cases)),
        1,
    )
    return Comparison([case.name for case in cases], dict(zip(makers, rows, strict=True)))


def _score(makers: Makers, rescale: bool, resize: bool, segments: bool, case: Case) -> Floats:
    labels = mean_shift_segments(case.image) if segments and case.image else None
    rows = []
    for saliency in case.maps(makers):
        pair = read_pair(saliency, case.mask, case.reader, rescale=rescale, resize=resize)
        row = as_row(score_pair(*pair))
        rows.append(row if labels is None else np.append(row, score_segments(*pair, labels)))
    return np.array(rows)


def _named(methods: Any) -> dict[str, Method]:
    if isinstance(methods, str | os.PathLike) or not isinstance(methods, Iterable):
        methods = [methods]
    named: dict[str, Method] = {}
    for key in methods:
        name = key if isinstance(key, str | os.PathLike) else own_name(key)
        name = str(key if isinstance(methods, Mapping) else name)
        name = printable(name)
        while name in named:
            name += "'"
        named[name] = methods[key] if isinstance(methods, Mapping) else key
    if not named:
        raise OptionError("there is no method to score")
    return named


def _is_model(method: Method) -> bool:
    if isinstance(method, str | os.PathLike):
        return method in MODELS or is_model_file(os.fspath(method))
    return isinstance(method, NodeModel | Cue)


def _maker(method: Any, options: Mapping[str, Any]) -> Callable[[Any], ImageLike] | Path:
    if _is_model(method):
        return Pipeline.of(method, **options).map
    if callable(method):
        return cast(Callable[[Any], ImageLike], method)
    if not isinstance(method, str | os.PathLike):
        raise OptionError(f"a method is a model, a folder or a function; got {method!r:.60}")
    if isinstance(method, str) and not Path(method).exists():
        raise OptionError(f"{method} is neither a folder nor a model ({', '.join(MODELS)})")
    return Path(method)
