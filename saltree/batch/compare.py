"""Scoring folders of maps, models and functions against the same masks."""

from __future__ import annotations

import functools
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from saltree._internal.files import PathLike
from saltree._internal.types import Floats
from saltree.batch.cases import Case, Makers, find_cases
from saltree.batch.methods import Method, makers_of
from saltree.errors import OptionError
from saltree.image import read_image
from saltree.image.masks import MaskValues
from saltree.io.layer_folders import LayerFolders, folders_of
from saltree.io.pairing import Files, Found, find_inputs, find_pictures, partners
from saltree.io.sources import is_graph_file
from saltree.metrics import Comparison, mean_shift_segments
from saltree.metrics.evaluation import as_row
from saltree.metrics.map_input import read_pair
from saltree.metrics.map_scores import score_pair
from saltree.metrics.mean_shift import score_segments
from saltree.parallel import Scheduler, Workers


def compare(
    images: Files | None,
    masks: Files,
    methods: Mapping[Any, Method] | Iterable[Method] | Method,
    *,
    layers: LayerFolders | None = None,
    transparency: bool | None = None,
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
    images : path, list of paths, or None
        A folder or list of pictures or saved graphs. None will do if all methods are maps in files.
    masks : path, or list of paths
        The true masks. Files pair by their path without suffix, and without any prefix or suffix
        that all names of one folder have. A list beside a folder chooses the images to score.
    methods : dict by name, or list
        Each is a model (a `Model`, its name, its file or a cue); a dict of the options of
        `saltree.saliency`, so that a ``ParameterGrid`` is a list of methods; a folder or list of
        maps; or any function from an RGB array to a map. Given saved graphs, a function gets the
        `Hierarchy`. Maps that are computed are scored as if saved in 8 bits.
    layers : dict, optional
        For each layer's name, a folder or list of files that pair with the pictures by name, as
        masks do. See `saltree.with_layers`. A function finds them in its array's ``layers``.
    transparency : bool, optional
        Whether the last of two or four channels is alpha. By default its values decide.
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
    jobs, scheduler, progress : optional
        As in `saltree.batch.Plan.results`.
    **options
        Those of `saltree.saliency`, for the methods that are models.

    Returns
    -------
    Comparison
        Printing it gives the scores, and each method's difference from the first.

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
    workers = Workers(jobs, scheduler, progress)
    makers = makers_of(methods, options)
    pictures, truths = None if images is None else find_inputs(images), find_pictures(masks)
    cases = find_cases(
        *_listed_only(pictures, truths, images, masks),
        makers,
        partial=partial,
        object_values=object_values,
        ignore_values=ignore_values,
        layers=layers,
        transparency=transparency,
    )
    if segments and any(case.image is None or is_graph_file(case.image) for case in cases):
        raise OptionError("segments need the pictures themselves: pass images=")
    if report is not None:
        from saltree.batch.report import prepare_report, write_report  # slow to import

        inputs = (truths, pictures, *makers.values())
        roots = [each.root for each in inputs if isinstance(each, Found)]
        prepare_report(Path(report), roots + folders_of(layers))
    score = functools.partial(_score, makers, rescale, resize, segments)
    rows = np.stack(list(workers.map_all(score, cases)), axis=1)
    comparison = Comparison([case.name for case in cases], dict(zip(makers, rows, strict=True)))
    if report is not None:
        write_report(Path(report), comparison, makers, cases, Workers(jobs, scheduler))
    return comparison


def _listed_only(
    pictures: Found | None, truths: Found, images: Files | None, masks: Files
) -> tuple[Found | None, Found]:
    """A list of files, beside a folder, chooses the images to score."""
    if pictures is None or isinstance(images, str | os.PathLike) == isinstance(
        masks, str | os.PathLike
    ):
        return pictures, truths
    if isinstance(masks, str | os.PathLike):
        kept = partners(pictures.names, truths, "mask").values()
        return pictures, truths._replace(names={path: truths.names[path] for path in kept})
    kept = partners(truths.names, pictures, "image").values()
    return pictures._replace(names={path: pictures.names[path] for path in kept}), truths


def _score(makers: Makers, rescale: bool, resize: bool, segments: bool, case: Case) -> Floats:
    labels = None
    if segments and case.image:
        labels = mean_shift_segments(read_image(case.image, transparency=case.read.transparency))
    rows = []
    for saliency in case.maps(makers):
        pair = read_pair(saliency, case.mask, case.reader, rescale=rescale, resize=resize)
        row = as_row(score_pair(*pair))
        rows.append(row if labels is None else np.append(row, score_segments(*pair, labels)))
    return np.array(rows)
