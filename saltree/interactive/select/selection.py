"""A selection on one graph, which the marks change one after the other."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from saltree._internal.types import Bools, Floats, Ints
from saltree.interactive.marks import Mark, deepest_pixel
from saltree.interactive.select.guidance import Marked, Request, Step
from saltree.interactive.select.leaves import Leaves
from saltree.interactive.select.network import Inputs, predict
from saltree.interactive.select.patches import Patches
from saltree.interactive.select.pieces import SURE, Rough, piece_inputs, settle, split

#: From a network's name and inputs to its logits. Fitting passes the networks that it trains.
Predict = Callable[[str, Inputs, Patches, Step], Floats]


@dataclass(frozen=True)
class Selection:
    """The marks so far, and the working-size map that they have made."""

    leaves: Leaves
    marked: Marked
    values: Floats
    predict: Predict
    marks: tuple[Mark, ...] = ()

    @classmethod
    def start(
        cls,
        leaves: Leaves,
        box: Ints | None,
        predict: Predict = lambda network, inputs, *_: predict(network, inputs),
    ) -> Self:
        """Return what a box selects by itself. Without one, that is nothing."""
        grid = leaves.patches.picture.grid
        nothing = np.zeros(grid.working_shape, np.float32)
        found = cls(leaves, Marked.of_box(grid, box), nothing, predict)._solved()
        if (found.values > 0.5).any() or not found.values.any():
            return found
        # A box promises an object. Where none was found, click in the middle of the highest values.
        cells = np.argwhere(found.values == found.values.max())
        row, column = cells[np.abs(cells - cells.mean(axis=0)).sum(axis=1).argmin()]
        pixel = np.array([[grid.edges[0][row], grid.edges[1][column]]])
        return found.after(Mark("point", True, pixel))

    @classmethod
    def of_mask(cls, leaves: Leaves, mask: Bools) -> Self:
        """Go on from a mask at the working size, as if a click in its middle had selected it."""
        middle = Mark("point", True, np.array([deepest_pixel(leaves.patches.picture.grid, mask)]))
        start = cls.start(leaves, None)
        return replace(start, marked=start.marked.with_mark(middle), values=mask.astype(np.float32))

    def after(self, mark: Mark) -> Self:
        """Add a mark. The selection only grows for one inside, and only shrinks for one outside."""
        grid = self.marked.grid
        is_held = self.leaves.patches.labels[grid.cell_of(*mark.pixels.T)] >= 0  # in a subtree
        if not is_held.any():
            return self
        mark = replace(mark, pixels=mark.pixels[is_held])
        request, marked = Request(grid, self.values, mark), self.marked.with_mark(mark)
        added = replace(self, marked=marked, marks=(*self.marks, mark))
        if not len(request.wrong):
            return added
        if not (self.values > 0.5).any():
            return replace(self._begun_with(mark), marks=added.marks)
        if len(mark.pixels) > 1:
            marked = marked.with_points(request.deepest[None], is_stroke=True)
        return replace(added, marked=marked)._solved(request)

    def _begun_with(self, mark: Mark) -> Self:
        """Select from nothing. Earlier outside marks had nothing to take away, so they follow."""
        grid = self.marked.grid
        first = Marked.of_box(grid, self.marked.box).with_mark(mark)
        found = replace(self, marked=first)._solved()
        for earlier in (each for each in self.marks if not each.label):
            is_free = first.sides[grid.cell_of(*earlier.pixels.T)] != 1
            found = found.after(replace(earlier, pixels=earlier.pixels[is_free]))
        return found

    def _solved(self, request: Request | None = None) -> Self:
        """Score the leaves, split those along the outline, and score the pieces."""
        if self.marked.box is None and not (self.marked.sides == 1).any():
            return replace(self, values=np.zeros_like(self.values))
        leaves, step = self.leaves, Step(self.marked, request)
        logits = self.predict(f"{step.kind}_leaves", leaves.inputs(step), leaves.patches, step)
        rough = Rough.of(leaves.patches, logits, step)
        pieces, part = split(leaves.patches, rough, step)
        inputs = piece_inputs(leaves, rough, pieces, part, step)
        logits = self.predict(f"{step.kind}_pieces", inputs, pieces, step)
        if request:
            logits = np.where(part < len(leaves.patches), logits, SURE * request.sign)
        values = self.marked.within_box(settle(pieces, logits, self.marked))
        if request:
            values = (np.maximum if request.mark.label else np.minimum)(values, self.values)
        return replace(self, values=values)
