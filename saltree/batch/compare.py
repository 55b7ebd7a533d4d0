"""Scoring folders of maps, models and functions against the same masks."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, cast

import numpy as np

from saltree._files import PathLike
from saltree._types import Floats
from saltree.batch.files import PICTURES, PICTURES_AND_GRAPHS, names_in, partners
from saltree.batch.stamps import InHiddenFolder, check_replaceable
from saltree.cues import Cue
from saltree.errors import DatasetError, ImageError, OptionError, SaltreeError
from saltree.graph import Hierarchy
from saltree.image import ImageLike, read_gray, to_bytes
from saltree.metrics import (
    Comparison,
    mean_shift_segments,
    read_mask,
    score_map,
    segment_precision_recall,
)
from saltree.metrics.evaluation import as_row
from saltree.models import NodeModel, Recipe
from saltree.models.recipe import MODELS, is_graph_file, is_model_file, read_source
from saltree.models.spec import own_name
from saltree.parallel import Scheduler, Workers

Method = PathLike | NodeModel | Cue | Callable[[Any], ImageLike]
#: Each method's function from image to map, or None if its maps are files.
Makers = Mapping[str, Callable[[Any], ImageLike] | None]

_WORST = 8
_REPORT = "report"


@dataclass(frozen=True)
class Case:
    """One mask, with its picture or saved graph, and the maps of it that are files."""

    name: str
    mask: Path
    image: Path | None
    maps: dict[str, Path]

    def __str__(self) -> str:
        return str(self.image or self.mask)


def compare(
    images: PathLike | None,
    masks: PathLike,
    methods: Mapping[str, Method] | Iterable[Method] | Method,
    *,
    report: PathLike | None = None,
    rescale: bool = True,
    partial: bool = False,
    segments: bool = False,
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
        The true masks. Files pair by their path without suffix.
    methods : dict by name, or list
        Each is a model (its name, its file, a trained one or a cue), a folder of maps, or any
        function from an RGB array to a map. Given saved graphs, a function gets the `Hierarchy`.
        Maps that are computed are scored as if saved in 8 bits.
    report : path, optional
        A folder for the tables, each image's scores, the plots and the sheets of worst cases.
    rescale : bool
        Stretch each map to 0-1 first, as published tables do.
    partial : bool
        Score only the masks for which the first method has a map or an image.
    segments : bool
        Also score by the pictures' mean-shift segments, as Kong et al. do.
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
    makers = {name: _maker(method, options) for name, method in named.items()}
    folders = {name: Path(str(named[name])) for name in named if makers[name] is None}
    if options and not any(map(_is_model, named.values())):
        raise OptionError(f"{', '.join(options)}: these options are for models, and there is none")
    if images is None and (segments or len(folders) < len(named)):
        raise OptionError("models, functions and segments need the images: pass --images")
    if report is not None:
        _prepare_report(Path(report), [masks, *folders.values(), *filter(None, [images])])
    cases = _cases(images, masks, [folders.get(name) for name in named], folders, partial)
    comparison = score_cases(makers, cases, workers, rescale=rescale, segments=segments)
    if report is not None:
        _write_report(Path(report), comparison, makers, cases, Workers(jobs, scheduler))
    return comparison


def score_cases(
    makers: Makers,
    cases: Sequence[Case],
    workers: Workers,
    *,
    rescale: bool = True,
    segments: bool = False,
) -> Comparison:
    rows = np.stack(list(workers.map_all(partial(_score, makers, rescale, segments), cases)), 1)
    return Comparison([case.name for case in cases], dict(zip(makers, rows, strict=True)))


def _score(makers: Makers, rescale: bool, segments: bool, case: Case) -> Floats:
    if segments and is_graph_file(case.image):
        raise OptionError("segments need the pictures, and not saved graphs")
    labels = mean_shift_segments(case.image) if segments and case.image else None
    rows = []
    for saliency in _maps(makers, case):
        row = as_row(score_map(saliency, case.mask, rescale=rescale))
        if labels is not None:
            extra = segment_precision_recall(saliency, case.mask, labels, rescale=rescale)
            row = np.append(row, extra)
        rows.append(row)
    return np.array(rows)


def _maps(makers: Makers, case: Case) -> Iterable[ImageLike]:
    source = read_source(case.image) if case.image and any(makers.values()) else None
    for name, make in makers.items():
        if make is None or source is None:
            yield case.maps[name]
            continue
        try:
            levels = to_bytes(read_gray(make(source.copy())))  # a function may change its input
            shape = source.image_shape if isinstance(source, Hierarchy) else source.shape[:2]
            if levels.shape != shape:
                raise ImageError(f"the map has shape {levels.shape}; its image, {shape}")
        except OptionError:
            raise
        except Exception as error:  # the user's function can raise anything
            kind = "" if isinstance(error, SaltreeError) else f"{type(error).__name__}: "
            raise DatasetError(f"{name}: {kind}{error}") from error
        yield levels


def _named(methods: Any) -> dict[str, Method]:
    if isinstance(methods, str | os.PathLike) or not isinstance(methods, Iterable):
        methods = [methods]
    named: dict[str, Method] = {}
    for key in methods:
        name = key if isinstance(key, str | os.PathLike) else own_name(key)
        name = str(key if isinstance(methods, Mapping) else name)
        name = _printable(name)
        while name in named:
            name += "'"
        named[name] = methods[key] if isinstance(methods, Mapping) else key
    if not named:
        raise OptionError("there is no method to score")
    return named


def _printable(name: str) -> str:
    return os.fsencode(name).decode(errors="backslashreplace")


def _is_model(method: Method) -> bool:
    if isinstance(method, str | os.PathLike):
        return method in MODELS or is_model_file(os.fspath(method))
    return isinstance(method, NodeModel | Cue)


def _maker(method: Any, options: Mapping[str, Any]) -> Callable[[Any], ImageLike] | None:
    if _is_model(method):
        return Recipe.of(method, **options).map
    if callable(method):
        return cast(Callable[[Any], ImageLike], method)
    if not isinstance(method, str | os.PathLike):
        raise OptionError(f"a method is a model, a folder or a function; got {method!r:.60}")
    if isinstance(method, str) and not Path(method).exists():
        raise OptionError(f"{method} is neither a folder nor a model ({', '.join(MODELS)})")
    return None


def _cases(
    images: PathLike | None,
    masks: PathLike,
    sources: list[Path | None],
    folders: Mapping[str, Path],
    partial: bool,
) -> list[Case]:
    """Pair the files. `sources` has each method's folder, and None where it reads the images."""
    truths = names_in(masks)
    for source in dict.fromkeys(sources[:1] if partial else sources):
        own = names_in(source or images or "", PICTURES if source else PICTURES_AND_GRAPHS)
        found = partners(own, masks, "mask")
        if partial:
            truths = {mask: truths[mask] for mask in found.values()}
    maps = {name: partners(truths, folder, "map") for name, folder in folders.items()}
    pictures = partners(truths, images, "image", PICTURES_AND_GRAPHS) if images else {}
    return [
        Case(
            _printable(name),
            mask,
            pictures.get(mask),
            {method: maps[method][mask] for method in maps},
        )
        for mask, name in truths.items()
    ]


def _prepare_report(folder: Path, sources: list[PathLike]) -> None:
    from saltree.viz.report import FILES

    for source in sources:
        if folder.resolve().is_relative_to(Path(source).resolve()):
            raise OptionError(f"the report's pictures would lie in {source}; write it elsewhere")
    for name in FILES:
        check_replaceable(InHiddenFolder(), folder / name, _REPORT)
    folder.mkdir(parents=True, exist_ok=True)


def _write_report(
    folder: Path, comparison: Comparison, makers: Makers, cases: Sequence[Case], workers: Workers
) -> None:
    from saltree.viz.report import report_files

    worst = {name for method in makers for name in comparison.worst(method, _WORST)}
    shown = [case for case in cases if case.name in worst]
    rows = workers.map_all(partial(_thumbnails, makers), shown)
    thumbnails = dict(zip([case.name for case in shown], rows, strict=True))
    for name, contents in report_files(comparison, thumbnails, _WORST).items():
        InHiddenFolder().write(folder / name, contents, _REPORT)


def _thumbnails(makers: Makers, case: Case) -> list[Any]:
    from saltree.viz.report import thumbnail

    source = None if case.image is None else read_source(case.image)
    photo = source.picture.rgb if isinstance(source, Hierarchy) else source
    pictures = [photo, read_mask(case.mask), *_maps(makers, case)]
    return [None if each is None else thumbnail(each) for each in pictures]
