"""Keeping a failure to its own item, and reporting it."""

import errno
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from saltree._internal.messages import cause, listing
from saltree.errors import OptionError

Item = TypeVar("Item")
Result = TypeVar("Result")

_NO_ROOM = {errno.ENOSPC, errno.EDQUOT, errno.EROFS}


@dataclass(frozen=True)
class Failure:
    """Why one item could not be done.

    A run over many files yields one in place of a result, and goes on with the rest. As a string,
    it names the item and the cause.

    Parameters
    ----------
    item : object
        What failed. For `saltree.batch.Plan.results`, the path of the input.
    message : str
        The cause.

    Examples
    --------
    >>> from saltree.batch import Failure
    >>> print(Failure("cat.jpg", "the file is empty"))
    cat.jpg: the file is empty
    """

    item: Any
    message: str

    def __str__(self) -> str:
        name = str(self.item)
        return self.message if name in self.message else f"{name}: {self.message}"


def attempt(function: Callable[[Item], Result], item: Item) -> Result | Failure:
    """Return an item's result or `Failure`. Raise what every other item would meet too."""
    try:
        return function(item)
    except OptionError:
        raise
    except Exception as error:  # a user's cue can raise anything
        if isinstance(error, OSError) and error.errno in _NO_ROOM:
            raise
        return Failure(None, cause(error))


def failure_report(failures: Sequence[Failure]) -> str:
    """Name the files, and give each cause once."""
    by_cause = defaultdict(list)
    for failure in failures:
        by_cause[failure.message].append(failure)
    causes = [
        f"{listing(each.item for each in alike)}: {message}" if len(alike) > 1 else alike[0]
        for message, alike in by_cause.items()
    ]
    return f"{len(failures)} file(s) failed: {listing(causes)}"
