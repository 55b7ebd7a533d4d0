"""The folder that a comparison writes: where its files go, and which pictures they show."""

import math
import re
from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path

import numpy as np

from saltree._internal.arrays import sample
from saltree._internal.outputs import check_replaceable
from saltree._internal.stamps import Stamp, write_stamped
from saltree.batch.cases import Case, Trial
from saltree.batch.methods import Makers
from saltree.errors import OptionError
from saltree.graph import Hierarchy
from saltree.image.masks import read_map
from saltree.metrics import Benchmark
from saltree.parallel import Workers
from saltree.viz import figures

_N_SHOWN = 6
_N_WORST = 8


class Report:
    """A report that is refused before the long work, if it would disturb anything.

    The paper's table and the grid lie at the top. A named data set gets a subfolder for the rest.
    """

    def __init__(self, folder: Path, trials: Mapping[str | None, Trial], show: list[str]) -> None:
        self._folder, self._trials, self._shown = folder, trials, _shown(trials, show)
        # The number keeps names apart that differ only in case, or in signs that no path can hold.
        self._places = [
            folder if name is None else folder / re.sub(r"[^\w-]+", "_", f"{k}-{name[:40]}")
            for k, name in enumerate(trials, 1)
        ]
        for source in (source for trial in trials.values() for source in trial.folders):
            if any(p.resolve().is_relative_to(source.resolve()) for p in (folder, *self._places)):
                raise OptionError(f"the report would lie in {source}; write it elsewhere")
        paths = [place / name for place in self._places for name in figures.COMPARISON_FILES]
        for path in paths + [folder / name for name in figures.BENCHMARK_FILES]:
            check_replaceable(path, "report", None)
        for place in self._places:
            place.mkdir(parents=True, exist_ok=True)

    def write(self, benchmark: Benchmark, workers: Workers) -> None:
        rows = []
        parts = zip(self._trials.items(), benchmark.items(), self._places, strict=True)
        for (key, trial), (title, comparison), place in parts:
            worst = (name for each in trial.makers for name in comparison.worst(each, _N_WORST))
            wanted = {*worst, *self._shown[key]}
            cases = {case.name: case for case in trial.cases if case.name in wanted}
            drawn = workers.map_all(partial(_thumbnails, trial.makers), list(cases.values()))
            thumbnails = dict(zip(cases, drawn, strict=True))
            contents = figures.comparison_files(comparison, thumbnails, _N_WORST)
            _write(place, figures.COMPARISON_FILES, contents)
            rows += [(title if key else "", thumbnails[name]) for name in self._shown[key]]
        _write(self._folder, figures.BENCHMARK_FILES, figures.benchmark_files(benchmark, rows))


def _shown(trials: Mapping[str | None, Trial], show: list[str]) -> dict[str | None, list[str]]:
    """Return the names of each data set's pictures in the grid."""
    names = {key: [case.name for case in trial.cases] for key, trial in trials.items()}
    if not show:
        return {key: sample(own, math.ceil(_N_SHOWN / len(names))) for key, own in names.items()}
    shown: dict[str | None, list[str]] = {key: [] for key in names}
    for wanted in show:
        found = [(k, name) for k in names for name in names[k] if wanted in (name, f"{k}/{name}")]
        if not found:
            example = next(iter(names.values()))[0]
            raise OptionError(f"show= takes names such as {example!r}; no picture is {wanted!r}")
        for key, name in found:
            shown[key].append(name)
    return shown


def _thumbnails(makers: Makers, case: Case) -> figures.Thumbnails:
    source = None if case.example.image is None else case.example.read_image()
    photo = source.picture.rgb if isinstance(source, Hierarchy) else source
    mask = case.example.read_mask()
    shown = mask.objects if mask.counted is None else np.where(mask.counted, mask.objects, 0.5)
    maps = map(read_map, case.maps(makers))
    return [None if each is None else figures.thumbnail(each) for each in (photo, shown, *maps)]


def _write(folder: Path, names: Iterable[str], contents: Iterable[bytes]) -> None:
    for name, each in zip(names, contents, strict=True):
        write_stamped(folder / name, each, Stamp("report"), beside=True)
