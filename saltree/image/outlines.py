"""The outlines of a mask, as polygons along the edges of its pixels."""

import numpy as np

from saltree._internal.types import Bools, Floats, Ints


def outlines(mask: Bools) -> list[list[Ints]]:
    """Return for each connected part its outer ring, and then the rings of its holes.

    A ring lists its corners as (x, y), from the top left corner of the mask, and ends as it starts.
    Outer rings have a positive signed area, and holes a negative one. No ring touches itself.
    """
    from scipy import ndimage  # slow to import
    from skimage.measure import find_contours

    parts, polygons = ndimage.label(mask)[0], []
    for number, (rows, columns) in enumerate(ndimage.find_objects(parts), 1):
        part = np.pad(parts[rows, columns] == number, 1)
        # Contours come in the order of their first pixel, so the outer one is first.
        contours = find_contours(part, 0.5, fully_connected="high")
        polygons.append(
            [_corners(each) + np.array([columns.start, rows.start]) for each in contours]
        )
    return polygons


def _corners(contour: Floats) -> Ints:
    """Return the corners of pixels that a contour cuts off with its diagonal steps."""
    is_diagonal = np.diff(contour, axis=0).all(axis=1)
    corners = ((contour[:-1] + contour[1:]) / 2).astype(np.int64)[is_diagonal, ::-1]
    return np.vstack([corners, corners[:1]])
