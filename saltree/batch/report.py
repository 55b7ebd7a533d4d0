"""Writing the report of a comparison."""

from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from saltree._internal.files import PathLike
from saltree._internal.outputs import check_replaceable
from saltree._internal.stamps import Stamp, write_stamped
from saltree._internal.types import Bytes
from saltree.batch.cases import Case, Makers
from saltree.errors import OptionError
from saltree.graph import Hierarchy
from saltree.metrics import Comparison
from saltree.parallel import Workers
from saltree.viz.figures import FILES, report_files, thumbnail

_WORST = 8
_ROLE = "report"


def prepare_report(folder: Path, sources: Iterable[PathLike]) -> None:
    """Refuse the folder before the long work, if the report would disturb anything."""
    for source in sources:
        if folder.resolve().is_relative_to(Path(source).resolve()):
            raise OptionError(f"the report's pictures would lie in {source}; write it elsewhere")
    for name in FILES:
        check_replaceable(folder / name, _ROLE, None)
    folder.mkdir(parents=True, exist_ok=True)


def write_report(
    folder: Path, comparison: Comparison, makers: Makers, cases: Sequence[Case], workers: Workers
) -> None:
    worst = {name for method in makers for name in comparison.worst(method, _WORST)}
    shown = [case for case in cases if case.name in worst]
    rows = workers.map_all(partial(_thumbnails, makers), shown)
    thumbnails = dict(zip([case.name for case in shown], rows, strict=True))
    for name, contents in report_files(comparison, thumbnails, _WORST).items():
        write_stamped(folder / name, contents, Stamp(_ROLE), beside=True)


def _thumbnails(makers: Makers, case: Case) -> list[Bytes | None]:
    source = None if case.image is None else case.read(case.image)
    photo = source.picture.rgb if isinstance(source, Hierarchy) else source
    mask = case.reader(case.mask)
    shown = mask.objects if mask.counted is None else np.where(mask.counted, mask.objects, 0.5)
    pictures = [photo, shown, *case.maps(makers)]
    return [None if each is None else thumbnail(each) for each in pictures]
