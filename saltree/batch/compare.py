"""Scoring folders of maps, models and functions against the same masks."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from saltree._internal.arrays import sample
from saltree._internal.files import PathLike
from saltree._internal.messages import cause
from saltree._internal.outputs import check_replaceable
from saltree._internal.stamps import Stamp, write_stamped
from saltree._internal.types import Bytes, Floats
from saltree.batch.methods import Makers, Method, makers_of, printable
from saltree.datasets import Dataset, Example
from saltree.datasets.dataset import as_dataset, folders_of, with_maps
from saltree.datasets.find import Files, Found
from saltree.errors import DatasetError, ImageError, OptionError
from saltree.graph import Hierarchy
from saltree.image import ImageLike, Picture, to_bytes
from saltree.image.masks import read_map
from saltree.image.masks.maps import may_be_swapped
from saltree.io.sources import is_graph_file
from saltree.metrics import Comparison, mean_shift_segments
from saltree.metrics.evaluation import as_row
from saltree.metrics.map_scores import map_for, score_pair
from saltree.metrics.mean_shift import score_segments
from saltree.parallel import Scheduler, Workers

_PAIRS_COMPARED = 12
_WORST = 8


def compare(
    images: Dataset | Files | None,
    masks: Files | None = None,
    methods: Mapping[Any, Method] | Iterable[Method] | Method = (),
    *,
    report: PathLike | None = None,
    rescale: bool = True,
    resize: bool = False,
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
    images, masks : Dataset, path, or list of paths
        A `saltree.Dataset` alone, or the pictures and masks of one. `images` can be None if all
        methods are maps in files.
    methods : dict by name, or list
        Each is a model (a `Model`, its name, its file or a cue); a dict of the options of
        `saltree.saliency`, so that a ``ParameterGrid`` is a list of methods; a folder or list of
        maps; or any function from an RGB array to a map. Given saved graphs, a function gets the
        `Hierarchy`. Maps that are computed are scored as if saved in 8 bits.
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
    jobs, scheduler, progress : optional
        As in `saltree.batch.Plan.results`.
    **options
        Those of `saltree.Dataset`, and those of `saltree.saliency` for the methods that are models.
        A function finds layers in its picture's ``layers``.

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
    data, options = as_dataset(images, masks, options)
    makers = makers_of(methods, options)
    folders = [each for each in makers.values() if isinstance(each, Found)]
    if len(folders) < len(makers) and data[0].image is None:
        raise OptionError("models and functions need the pictures: pass images=")
    if len(folders) == len(makers) and data[0].layers:
        raise OptionError("layers= is for models and functions among the methods")
    if segments and any(each.image is None or is_graph_file(each.image) for each in data):
        raise OptionError("segments need the pictures themselves: pass images=")
    cases = [_Case(*each) for each in with_maps(data, makers, partial)]
    if folders:
        _refuse_swap(cases, folders[-1].root)
    if report is not None:
        _prepare_report(Path(report), folders_of(data) + [each.root for each in folders])

    score = functools.partial(_score, makers, rescale, resize, segments)
    rows = np.stack(list(workers.map_all(score, cases)), axis=1)
    names = [printable(case.example.name) for case in cases]
    comparison = Comparison(names, dict(zip(makers, rows, strict=True)))
    if report is not None:
        _write_report(Path(report), comparison, makers, cases, Workers(jobs, scheduler))
    return comparison


class _Case(NamedTuple):
    """One example, and by method those of its maps that are files."""

    example: Example
    files: dict[str, Path]

    def __str__(self) -> str:
        return str(self.example)

    def maps(self, makers: Makers) -> Iterator[ImageLike]:
        source = self.example.read_image() if len(self.files) < len(makers) else None
        for name, make in makers.items():
            yield self.files[name] if isinstance(make, Found) else _computed(name, make, source)


def _computed(name: str, make: Callable[[Any], ImageLike], source: Any) -> Floats:
    """Return a method's map as if it was saved in 8 bits."""
    is_graph = isinstance(source, Hierarchy)
    shape = source.image_shape if is_graph else source.shape[:2]
    try:
        own = (source if is_graph else source.for_user()).copy()  # a function may change it
        saliency = to_bytes(read_map(make(own))) / 255
        if saliency.shape != shape:
            raise ImageError(f"the map has shape {saliency.shape}; its image, {shape}")
    except OptionError:
        raise
    except Exception as error:  # the user's function can raise anything
        raise DatasetError(f"{name}: {cause(error)}") from error
    return saliency


def _score(makers: Makers, rescale: bool, resize: bool, segments: bool, case: _Case) -> Floats:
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


def _refuse_swap(cases: Sequence[_Case], folder: Path) -> None:
    """Catch maps in the place of masks, even if each is crisp enough to pass for a mask.

    `folder` is the last of maps, which stands beside the masks among a command's arguments.
    """
    reader, swapped = cases[0].example.mask_reader, 0
    if reader.object_values or reader.convention:
        return
    compared = sample(cases, _PAIRS_COMPARED)
    for example, files in compared:
        with suppress(ImageError):  # it is named when its turn comes
            swapped += may_be_swapped([*files.values()][-1], str(example.mask))
    if swapped > len(compared) / 2:
        raise DatasetError(
            f"the masks have shaded areas and the maps in {folder} have none, so the arguments "
            'may be swapped; if the masks are mattes, pass object_values="129-255"'
        )


def _prepare_report(folder: Path, sources: Iterable[Path]) -> None:
    """Refuse the folder before the long work, if the report would disturb anything."""
    from saltree.viz.figures import FILES  # slow to import

    for source in sources:
        if folder.resolve().is_relative_to(source.resolve()):
            raise OptionError(f"the report's pictures would lie in {source}; write it elsewhere")
    for name in FILES:
        check_replaceable(folder / name, "report", None)
    folder.mkdir(parents=True, exist_ok=True)


def _write_report(
    folder: Path, comparison: Comparison, makers: Makers, cases: Sequence[_Case], workers: Workers
) -> None:
    from saltree.viz.figures import report_files

    by_name = dict(zip(comparison.images, cases, strict=True))
    worst = {name: by_name[name] for each in makers for name in comparison.worst(each, _WORST)}
    rows = workers.map_all(functools.partial(_thumbnails, makers), list(worst.values()))
    thumbnails = dict(zip(worst, rows, strict=True))
    for name, contents in report_files(comparison, thumbnails, _WORST).items():
        write_stamped(folder / name, contents, Stamp("report"), beside=True)


def _thumbnails(makers: Makers, case: _Case) -> list[Bytes | None]:
    from saltree.viz.figures import thumbnail

    source = None if case.example.image is None else case.example.read_image()
    photo = source.picture.rgb if isinstance(source, Hierarchy) else source
    mask = case.example.read_mask()
    shown = mask.objects if mask.counted is None else np.where(mask.counted, mask.objects, 0.5)
    maps = map(read_map, case.maps(makers))
    return [None if each is None else thumbnail(each) for each in (photo, shown, *maps)]
