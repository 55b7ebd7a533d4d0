"""A map over many items, on several processes."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from saltree._options import check_count
from saltree.errors import OptionError, SaltreeError

Item = TypeVar("Item")
Result = TypeVar("Result")

# Starting a worker costs about as much as this many small images.
_ITEMS_PER_WORKER = 32


@dataclass(frozen=True)
class Failure:
    """Why one item could not be done."""

    item: Any
    message: str

    def __str__(self) -> str:
        name = str(self.item)
        return self.message if name in self.message else f"{name}: {self.message}"


def map_items(
    function: Callable[[Item], Result], items: Sequence[Item], jobs: int | None = None
) -> Iterator[Result | Failure]:
    """Yield each item's result, or its `Failure`, in order.

    Parameters
    ----------
    jobs : int, optional
        The number of processes. By default as many as there are cores, if there is enough to do.

    Raises
    ------
    OptionError
        At once, as it would be the same for every item.
    """
    import joblib

    if jobs is None:
        jobs = max(1, min(joblib.cpu_count(), len(items) // _ITEMS_PER_WORKER))
    check_count("jobs", jobs)
    # joblib keeps its workers between calls, and starts new ones only if these arguments change.
    context = {"initializer": _enter, "initargs": (Path.cwd(), list(sys.path))}
    pool = joblib.Parallel(min(jobs, max(1, len(items))), return_as="generator", **context)
    results: Iterable[Result | Failure] = pool(
        joblib.delayed(_attempt)(function, item) for item in items
    )
    yield from results


def _enter(folder: Path, module_path: list[str]) -> None:
    os.chdir(folder)
    sys.path[:] = module_path


def _attempt(function: Callable[[Item], Result], item: Item) -> Result | Failure:
    try:
        return function(item)
    except OptionError:
        raise
    except (SaltreeError, OSError) as error:
        return Failure(item, str(error))
    except Exception as error:
        return Failure(item, f"{type(error).__name__}: {error}")
