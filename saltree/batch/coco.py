"""A run whose results end in one file in COCO's format."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from saltree._internal.files import PathLike
from saltree._internal.options import check_flag
from saltree._internal.outputs import check_replaceable, check_suffix, link_target
from saltree._internal.stamps import Origin, read_stamp, write_stamped
from saltree.batch.plan import Plan
from saltree.batch.results import Made, Result
from saltree.batch.tasks import Inputs, Task, find_tasks, input_paths
from saltree.datasets.coco import encode_coco, read_coco
from saltree.errors import DatasetError
from saltree.parallel import Failure

#: The role of the file that `make` gives for one picture.
COCO = "coco"


class CocoPlan(Plan):
    """Keeps each picture's file in a hidden folder, so that a run can be continued, and joins them.

    `reading` has the keywords of `find_tasks`.
    """

    def __init__(
        self,
        inputs: Inputs,
        output: PathLike,
        make: Callable[[Task], Made],
        options: tuple[Any, ...],
        overwrite: bool,
        **reading: Any,
    ) -> None:
        check_suffix(Path(output), ".json")
        check_flag("overwrite", overwrite)
        paths, self._file, self._may_replace = input_paths(inputs), Path(output), overwrite
        self._parts = self._file.with_name(f".{self._file.name}.parts")
        tasks, others = find_tasks(paths, {COCO: (self._parts, ".json")}, **reading)
        super().__init__(tasks, others, make, options, overwrite=True)  # the parts are only copies
        self._origin = Origin(paths[0])
        self._names = {self._name(task.outputs[COCO], task.source) for task in tasks}
        self._check_file()

    @property
    def outputs(self) -> list[Path]:
        return [self._file]

    def results(self, **how: Any) -> Iterator[Result | Failure]:
        pictures = []
        for result in super().results(**how):
            if isinstance(result, Result):
                part = result.outputs[COCO]
                name = self._name(part, result.source)
                pictures += [replace(each, file_name=name) for each in read_coco(part)]
                result = replace(result, outputs={COCO: self._file})
            yield result
        if pictures:
            target = self._check_file()
            write_stamped(target, encode_coco(pictures), self._origin.stamp(target, COCO))

    def _name(self, part: Path, source: Path) -> str:
        return part.relative_to(self._parts).with_name(source.name).as_posix()

    def _check_file(self) -> Path:
        target = link_target(self._file)
        check_replaceable(target, COCO, self._may_replace, self._origin)
        earlier = read_coco(target) if not self._may_replace and read_stamp(target) else []
        if lost := {each.file_name for each in earlier} - self._names:
            raise DatasetError(
                f"{target} also holds the result for {min(lost)}, which is not among these "
                "pictures; write elsewhere, or pass overwrite=True to drop it"
            )
        return target
