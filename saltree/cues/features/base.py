"""The base of cues whose columns have names."""

from __future__ import annotations

from abc import abstractmethod

import numpy as np

from saltree._internal.numerics import one_thread
from saltree._internal.types import Array, Floats
from saltree.cues.base import Cue
from saltree.errors import CueError
from saltree.graph import Regions


class Features(Cue):
    """The base of cues that give each region several named numbers.

    Subclass it, write `measure`, and list the features in `names`. Each feature is a column of the
    cue's vectors, which tables and classifiers know as ``"<the cue's name>.<the feature>"``.

    Examples
    --------
    >>> import saltree
    >>> class Tint(saltree.cues.Features):
    ...     names = ("red", "yellow")
    ...
    ...     def measure(self, regions):
    ...         return {"yellow": regions["lab"][:, 2], "red": regions["lab"][:, 1]}
    >>> Tint().columns(saltree.Regions(saltree.bpt(saltree.demo_photo(), 10)))
    ['tint.red', 'tint.yellow']
    """

    @property
    def names(self) -> tuple[str, ...] | None:
        """The names of the features, in the order of the columns.

        Set it as a class attribute, or as a property if it depends on the cue's fields. `measure`
        must then give exactly these features, in any order. The default, None, leaves the names
        and their order to `measure`.

        A model file records the columns that its classifier was fitted on, so that a cue whose
        names have changed since is refused: a built-in one when the file loads, and your own
        before it is used.
        """
        return None

    @abstractmethod
    def measure(self, regions: Regions) -> dict[str, Array]:
        """Compute the features.

        Parameters
        ----------
        regions : Regions
            The read of the graph.

        Returns
        -------
        dict of ndarray
            For the name of each feature, a number for each row or one number for all.
        """

    def table(self, regions: Regions) -> dict[str, Array]:
        """Return the features by name. They are measured once for each read of the graph.

        Parameters
        ----------
        regions : Regions
            The read of the graph.

        Returns
        -------
        dict of ndarray
            The result of `measure`, in the order of `names`.

        Raises
        ------
        CueError
            If `measure` gives other features than `names` lists.
        """

        def measure() -> tuple[Cue, dict[str, Array]]:
            with one_thread("numpy"):
                table = self.measure(regions)
            if self.names is not None and table.keys() != set(self.names):
                odd = min(table.keys() ^ set(self.names))
                raise CueError(f"the names and the features of cue {self.name} differ in {odd!r}")
            return self, {name: table[name] for name in self.names or table}

        return regions.cached((Features, id(self)), measure)[1]

    def columns(self, regions: Regions) -> list[str]:
        return [f"{self.name}.{name}" for name in self.table(regions)]

    def compute(self, regions: Regions) -> Floats:
        table = self.table(regions)
        stacked = np.empty((len(table), len(regions)))
        for row, values in zip(stacked, table.values(), strict=True):
            row[:] = values
        return stacked.T
