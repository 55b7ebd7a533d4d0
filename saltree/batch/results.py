"""The results of one input: which are up to date, and writing the others.

The number of objects is known only once they are made. Their files are ``<stem>/1.png``,
``<stem>/2.png``, ..., their roles "object1", "object2", ..., and each one's stamp has their number.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from saltree._internal.files import file_digest
from saltree._internal.outputs import check_not_inputs, check_replaceable
from saltree._internal.stamps import Origin, read_stamp, restamp, write_stamped
from saltree.batch.tasks import FIRST_OBJECT, Task


class Made(NamedTuple):
    """The contents of a task's outputs by role, and what a run reports of its picture."""

    files: dict[str, bytes]
    is_empty: bool = False
    n_frames: int = 1
    expected_iou: float | None = None
    is_unsure: bool = False


@dataclass(frozen=True)
class Result:
    """What has been made of one input.

    Parameters
    ----------
    source : Path
        The input.
    outputs : dict of Path
        Its results by role, such as ``"map"``, ``"mask"``, ``"cutout"``, ``"crop"`` or ``"graph"``.
        The files of single objects are ``"object1"``, ``"object2"`` and so on.
    is_new : bool
        False if an earlier run had made all of them from the same input and options.
    is_empty : bool
        True if `plan_maps` found nothing in the picture, in this run or an earlier one. Its map is
        then nowhere above 0.5, or constant, and its mask is empty.
    n_frames : int
        The number of frames in the picture's file. The results are those of the first.
    expected_iou : float or None
        The estimate of how right a map of `plan_maps` is, in 0-1 and to three decimals.
    is_unsure : bool
        True if that is below 0.8, the map is not empty, and its values are probabilities.

    Examples
    --------
    >>> import tempfile, saltree
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     saltree.write_png(f"{folder}/cup.png", saltree.demo_photo()[::8, ::8])
    ...     plan = saltree.batch.plan_maps(folder, f"{folder}/maps", model="soh")
    ...     (result,) = plan.run()
    >>> result.outputs["map"].name, result.is_new, result.is_empty
    ('cup.png', True, False)
    """

    source: Path
    outputs: dict[str, Path]
    is_new: bool
    is_empty: bool = False
    n_frames: int = 1
    expected_iou: float | None = None
    is_unsure: bool = False


def update_results(
    make: Callable[[Task], Made], options: str, overwrite: bool, redo: bool, task: Task
) -> Result:
    """Make and write those outputs of a task that are not up to date."""
    origin, outputs = Origin(task.source), with_objects(task.outputs)
    example = task.example
    unknown = {name: layer.unknown for name, layer in example.layers.items()}
    others = [file_digest(path) for path in task.inputs[1:]]
    options += repr((others, unknown, example.transparency, example.mask_reader))
    options += repr(example.annotations)

    kept = {}
    for role, path in outputs.items():
        found, wanted = read_stamp(path), origin.stamp(path, role, options)
        if found and not redo and (found.kind, found.fingerprint) == (role, wanted.fingerprint):
            kept[role] = found.notes
            if found.place != wanted.place:  # the picture has moved, and may be edited there next
                with suppress(OSError):  # the result itself is right
                    restamp(path, replace(wanted, notes=found.notes))
    if kept.keys() == outputs.keys():
        return _result(task, outputs, False, next(iter(kept.values())))

    made = make(task)
    paths = {role: outputs.get(role) or _object_path(outputs, role) for role in made.files}
    due = {role: path for role, path in paths.items() if role not in kept}
    check_not_inputs(due.values(), task.inputs_nearby)
    for role, path in due.items():  # the plan may be old, and did not know the number of objects
        check_replaceable(path, role, overwrite, origin)
    for role, path in due.items():
        stamp = replace(origin.stamp(path, role, options), notes=_notes(made))
        write_stamped(path, made.files[role], stamp)
    for role in outputs.keys() - paths.keys():  # an earlier run found more objects
        if _is_object(outputs[role]):
            check_replaceable(outputs[role], role, overwrite, origin)
            outputs[role].unlink()
    return _result(task, paths, True, _notes(made))


def with_objects(outputs: Mapping[str, Path]) -> dict[str, Path]:
    """Add the files of the objects that an earlier run has written, even if they are gone."""
    if FIRST_OBJECT not in outputs:
        return dict(outputs)
    first = read_stamp(outputs[FIRST_OBJECT])
    numbers = set(range(1, 1 + (_count(first.notes if first else (), "of") or 0)))
    numbers.update(int(p.stem) for p in outputs[FIRST_OBJECT].parent.glob("*.png") if _is_object(p))
    roles = (f"object{number}" for number in sorted(numbers))
    return {**outputs, **{role: _object_path(outputs, role) for role in roles}}


def _is_object(path: Path) -> bool:
    stamp = read_stamp(path)
    return stamp is not None and stamp.kind == f"object{path.stem}"


def _object_path(outputs: Mapping[str, Path], role: str) -> Path:
    return outputs[FIRST_OBJECT].with_stem(role.removeprefix("object"))


def _notes(made: Made) -> tuple[str, ...]:
    n_objects = sum(role.startswith("object") for role in made.files)
    notes = {f"of{n_objects}": n_objects, f"frames{made.n_frames}": made.n_frames > 1}
    notes |= {"empty": made.is_empty, "unsure": made.is_unsure}
    if made.expected_iou is not None:
        notes[f"iou{round(1000 * made.expected_iou)}"] = True
    return tuple(note for note, holds in notes.items() if holds)


def _result(task: Task, outputs: dict[str, Path], is_new: bool, notes: tuple[str, ...]) -> Result:
    """Report from the notes of the stamps, so that a continued run says what the first did."""
    n_frames, iou = _count(notes, "frames") or 1, _count(notes, "iou")
    iou_share = None if iou is None else iou / 1000
    return Result(
        task.source, outputs, is_new, "empty" in notes, n_frames, iou_share, "unsure" in notes
    )


def _count(notes: Iterable[str], name: str) -> int | None:
    match = re.search(rf"\b{name}(\d{{1,5}})\b", " ".join(notes))
    return int(match[1]) if match else None


def remarks(results: list[Result]) -> list[str]:
    """Name the files of several frames, and the pictures with an empty or an unsure map."""
    named = {
        "Read only the first frame of {} file(s):": [r.source for r in results if r.n_frames > 1],
        "Found nothing in {} picture(s):": [r.source for r in results if r.is_empty],
        "Unsure of {} picture(s):": [r.source for r in results if r.is_unsure],
    }
    return [
        "\n  ".join([title.format(len(paths)), *map(str, paths)])
        for title, paths in named.items()
        if paths
    ]
