"""The pixels of all regions of a read, and values pooled over them."""

from functools import cached_property

import numpy as np

from saltree._internal.types import Array, Bools, Floats, Ints
from saltree.graph.pooling import Pooling, grid_sums, pool_known, pool_pixels, resized
from saltree.graph.skeleton import Skeleton
from saltree.graph.trees import gather_up, span_starts


class RegionPixels(Skeleton):
    """The part of `Regions` that links rows to pixels."""

    def gather(self, by_label: Array, *, maximum: bool = False) -> Floats:
        """Turn sums or maxima for each label of the label images into those for each row.

        Parameters
        ----------
        by_label : ndarray
            A number or vector at each id that the label images hold.
        maximum : bool
            Take the maximum over a region's labels, and not their sum.

        Returns
        -------
        ndarray
            A number or vector for each row.
        """
        values = np.full((len(self), *by_label.shape[1:]), -np.inf if maximum else 0.0)
        values[self.labeled] = by_label[self.labels.nodes]
        return gather_up(self.container, values, maximum=maximum, in_place=True)

    def pool(
        self, values: Array, how: Pooling = "mean", *, bins: int | Array = 16, resize: bool = False
    ) -> Floats:
        """Pool per-pixel values onto every row.

        Parameters
        ----------
        values : ndarray, H x W or H x W x C
            At the size of the input or at the working size.
        how : {"mean", "variance", "min", "max", "histogram"}
            As in `saltree.pool`.
        bins : int or array
            The number of histogram bins, or their edges.
        resize : bool
            Take values of any size, and stretch them over the image bilinearly.

        Returns
        -------
        ndarray
            A number or vector for each row.

        Raises
        ------
        ImageError
            If the values have another size, or are not all finite numbers.
        """
        grid = self.picture.grid
        values = resized(np.asarray(values), grid.working_shape) if resize else values
        return pool_pixels(values, how, bins, grid, self.labels, self.gather)

    def pool_layer(self, name: str, how: Pooling = "mean", *, channel: int | None = None) -> Floats:
        """Pool one of the picture's named layers onto every row, over its known pixels.

        Parameters
        ----------
        name : str
            The layer.
        how : {"mean", "variance", "min", "max"}
            As in `saltree.pool`.
        channel : int, optional
            Take this channel alone.

        Returns
        -------
        ndarray
            A number or vector for each row, and NaN where no pixel is known.

        Raises
        ------
        ImageError
            If the picture lacks the layer or the channel.
        """
        values = self.picture.layer(name, channel)
        return pool_known(values, how, self.picture.grid, self.labels, self.gather)

    def pool_coarse(self, grid: Floats) -> Floats:
        """Return each row's mean of a coarse grid of vectors, as if enlarged bilinearly.

        Parameters
        ----------
        grid : ndarray, h x w x C
            Such as a network's features. It is never enlarged, so C can be large.

        Returns
        -------
        ndarray
            A vector for each row.
        """
        sums = self.gather(grid_sums(self.labels, grid))
        sums /= self.gather(self.labels.counts)[:, None]
        return sums

    def pixel_indices(self, row: int) -> Ints:
        """Return a region's pixels at the working size.

        Parameters
        ----------
        row : int
            The region's row.

        Returns
        -------
        ndarray of int
            Indices into a flattened working-size image.
        """
        return self._footprints.pixel_indices(self._labels_in(row))

    def mask(self, row: int) -> Bools:
        """Return a region's pixels in the input.

        Parameters
        ----------
        row : int
            The region's row.

        Returns
        -------
        ndarray of bool, H x W
            True inside the region.
        """
        return self._footprints.mask(self._labels_in(row))

    def _labels_in(self, row: int) -> Ints:
        ids, start, size = self._label_spans
        return np.sort(ids[start[row] : start[row] + size[row]])

    @cached_property
    def _label_spans(self) -> tuple[Ints, Ints, Ints]:
        """The labels in an order in which each region's lie together, and each row's span."""
        size = self.gather(np.ones_like(self.labels.counts)).astype(np.int64)
        start = span_starts(self.container, size)
        return self.labels.nodes[start[self.labeled].argsort()], start, size
