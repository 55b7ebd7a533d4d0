"""The tasks of a run: its inputs, the files that go with each, and where its results go."""

import os
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from saltree._internal.files import PathLike
from saltree._internal.outputs import name_key, result_stamp
from saltree._internal.stamps import read_stamp
from saltree.datasets import Example
from saltree.datasets.dataset import mask_reader
from saltree.datasets.find import find_maps, find_masks, inputs_and_others, pairing_name
from saltree.datasets.pair import LayerFolders, layer_files, layer_paths, partners
from saltree.errors import DatasetError
from saltree.image.masks import MaskValues

Inputs = PathLike | Iterable[PathLike]
#: The role of ``<stem>/1.png``, by which a run asks for the files of single objects.
FIRST_OBJECT = "object1"


@dataclass(frozen=True)
class Task:
    """One input, and its outputs by role."""

    source: Path
    #: Reads the input with its layers, and its true mask.
    example: Example
    #: The full-size picture of a saved graph.
    guide: Path | None
    outputs: dict[str, Path]
    #: The run's inputs in the folder of this one's objects, which no object may replace.
    inputs_nearby: list[Path] = field(default_factory=list)

    @property
    def inputs(self) -> list[Path]:
        """All files that its results are made from."""
        mask = None if self.example.annotations else self.example.mask
        files = (self.source, mask, self.guide, *layer_paths(self.example.layers))
        return [path for path in files if path]


def find_tasks(
    inputs: Inputs,
    outputs: Mapping[str, tuple[Path, str]],
    *,
    layers: LayerFolders | None,
    transparency: bool | None,
    images: PathLike | None = None,
    masks: PathLike | None = None,
    object_values: MaskValues = None,
    ignore_values: MaskValues = None,
) -> tuple[list[Task], list[Path]]:
    """Return a task for each input, and the files that are passed over.

    `outputs` has for each role its folder and the ending of its files.
    """
    roots = input_paths(inputs)
    skipped = layer_paths(layers) + [Path(each) for each in (images, masks) if each]
    named, others = _named_sources(roots, outputs.values(), skipped)
    if not named:
        among = f", but {len(others)} other file(s)" if others else ""
        raise DatasetError(f"no pictures in {', '.join(map(str, roots))}{among}")

    names = {source: pairing_name(name) for source, name in named.items()}
    truths = None if masks is None else find_masks(masks, names)
    reader = mask_reader(truths, object_values, ignore_values)
    layers_of = layer_files(names, layers)
    mask_of = {} if truths is None else partners(names, truths, "mask")
    guide_of = {} if images is None else partners(names, find_maps(images), "image")

    stems = Counter(name_key(name.with_suffix("")) for name in named.values())
    tasks = []
    for source, name in named.items():
        stem = name.with_suffix("")
        if stems[name_key(stem)] > 1 and name.suffix:
            _check_no_stale_result(source, stem, outputs.values())
            stem = name
        paths = {role: folder / f"{stem}{ending}" for role, (folder, ending) in outputs.items()}
        mask, own_layers = mask_of.get(source), layers_of[source]
        entry = truths.annotations.get(mask) if truths and mask else None
        example = Example(names[source], source, mask, own_layers, transparency, reader, entry)
        tasks.append(Task(source, example, guide_of.get(source), paths))
    return _with_inputs_nearby(tasks) if FIRST_OBJECT in outputs else tasks, others


def input_paths(inputs: Inputs) -> list[Path]:
    return [Path(inputs)] if isinstance(inputs, str | os.PathLike) else list(map(Path, inputs))


def _named_sources(
    roots: list[Path], outputs: Collection[tuple[Path, str]], skipped: list[Path]
) -> tuple[dict[Path, Path], list[Path]]:
    """Return each input's name below the output folder, and the files that are passed over."""
    named, passed_over = {}, []
    roots = list({os.path.abspath(root): root for root in roots}.values())  # noqa: PTH100 (keeps links)
    several = sum(root.is_dir() for root in roots) > 1
    for root in roots:
        if not root.is_dir():
            here = [each for each in outputs if each[0].resolve() == root.parent.resolve()]
            if not any(_is_result(root, *each) for each in here):
                named[root] = Path(root.name)
            continue
        prefix = Path(root.resolve().name if several else "")
        inside = [(folder / prefix, ending) for folder, ending in outputs]
        inside = [each for each in inside if each[0].resolve().is_relative_to(root.resolve())]
        inputs, others = inputs_and_others(root, skipped)
        passed_over += others
        for path in inputs:
            if not any(_is_result(path, *each) for each in inside):
                named[path] = prefix / path.relative_to(root)
    return named, passed_over


def _is_result(path: Path, folder: Path, ending: str) -> bool:
    has_suffix = path.suffix == Path(f"stem{ending}").suffix
    is_there = has_suffix and path.resolve().is_relative_to(folder.resolve())
    return is_there and result_stamp(path) is not None


def _check_no_stale_result(source: Path, stem: Path, outputs: Iterable[tuple[Path, str]]) -> None:
    for folder, ending in outputs:
        stale = folder / f"{stem}{ending}"
        if (stamp := read_stamp(stale)) and stamp.picture:
            raise DatasetError(f"{source} now has a namesake; remove the old result {stale}")


def _with_inputs_nearby(tasks: list[Task]) -> list[Task]:
    by_folder = defaultdict(list)
    for path in (path for task in tasks for path in task.inputs):
        by_folder[path.resolve().parent].append(path)
    return [
        replace(task, inputs_nearby=by_folder[task.outputs[FIRST_OBJECT].parent.resolve()])
        for task in tasks
    ]
