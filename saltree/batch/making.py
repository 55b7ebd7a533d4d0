"""Bringing the results of one input up to date."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from saltree._internal.files import file_digest
from saltree.batch import series
from saltree.batch.naming import Task
from saltree.io.stamps import EMPTY, Origin, Stamps, check_replaceable, is_up_to_date


class Made(NamedTuple):
    """One output of a task, and whether nothing was found in its picture."""

    role: str
    contents: bytes | None  # None if there is nothing to write
    is_empty: bool = False
    in_series: int = 0  # how many files its series has


Make = Callable[[Task], Iterable[Made]]


def carry_out(
    make: Make, options: str, stamps: Stamps, overwrite: bool, redo: bool, task: Task
) -> tuple[dict[str, Path], bool, bool]:
    """Make the outputs that are due. Return all, whether any are new, and if they are empty."""
    origin = Origin(task.source)
    options += file_digest(task.partner) if task.partner else ""
    layers = task.read.layers.items()
    contents_of_layers = [(name, file_digest(each.source), each.unknown) for name, each in layers]
    options += repr((contents_of_layers, task.read.transparency))
    outputs, due, is_empty = series.with_members(task.outputs, stamps), set(), False
    for role, path in outputs.items():
        found, wanted = stamps.read(path), origin.stamp(path, role, options)
        if redo or found is None or not is_up_to_date(found, wanted):
            check_replaceable(stamps, path, role, overwrite, origin)  # the plan may be old
            due.add(role)
            continue
        is_empty = found.endswith(EMPTY)
        wanted = " ".join([wanted, *found.split()[len(wanted.split()) :]])
        if found != wanted:  # the picture has moved, and may next be edited where it lies
            with suppress(OSError):  # the result itself is right
                stamps.restamp(path, wanted)
    if not due:
        return outputs, False, is_empty
    made = {}
    for role, contents, is_empty, count in make(task):
        if contents is None:
            continue
        path = made[role] = outputs.get(role) or series.path_of(role, outputs)
        if role in due or role not in outputs:
            notes = series.count_note(count) + EMPTY * is_empty
            stamps.write(path, contents, origin.stamp(path, role, options) + notes)
    for role in due - made.keys():  # an earlier run found more objects
        if stamps.read(outputs[role]) is not None:
            outputs[role].unlink()
    return made, True, is_empty
