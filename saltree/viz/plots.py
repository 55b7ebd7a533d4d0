"""Plots of hierarchies and maps. Each draws on `ax`, or on the current axes, and returns it."""

import io
from pathlib import Path
from typing import Any

import networkx as nx
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from saltree._internal.files import PathLike, write_file
from saltree._internal.kinds import FIGURE_MARK
from saltree._internal.options import check_choice
from saltree._internal.types import Floats, Ints
from saltree.graph import Hierarchy, Regions
from saltree.graph.boundaries import Cracks
from saltree.graph.cuts import label_image
from saltree.graph.painting import cut_rows
from saltree.image import Grid, ImageLike, read_image

# Matplotlib leaves these formats unsigned, and a figure must be told from a photo.
_SIGNATURES: dict[str, dict[str, Any]] = {
    **{format: {"comment": FIGURE_MARK} for format in ("jpg", "jpeg", "gif")},
    **{format: {"software": FIGURE_MARK} for format in ("tif", "tiff")},
    **{format: {"xmp": f"<tool>{FIGURE_MARK}</tool>".encode()} for format in ("webp", "avif")},
}


def current_axes(ax: Axes | None) -> Axes:
    if ax is not None:
        return ax
    import matplotlib.pyplot as plt  # picks a backend, so only when it is needed

    return plt.gca()


def save_figure(figure: Figure, path: PathLike, *, overwrite: bool = False) -> None:
    """Write a figure atomically, in the format that the file's suffix names.

    Parameters
    ----------
    figure : matplotlib.figure.Figure
        The figure to write.
    path : path
        It ends in .png, .pdf, .svg or another of Matplotlib's formats. It may hold a figure.
    overwrite : bool
        Also replace a file of another kind.

    Raises
    ------
    OptionError
        If the suffix names no format.
    DatasetError
        If a file that is no figure would be replaced.

    Examples
    --------
    >>> import tempfile, matplotlib.figure, saltree
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     saltree.viz.save_figure(matplotlib.figure.Figure(), f"{folder}/empty.svg")
    """
    suffix = Path(path).suffix.lstrip(".").lower()
    check_choice("a figure's suffix", suffix, figure.canvas.get_supported_filetypes())
    write_file(path, encode_figure(figure, suffix), overwrite=overwrite)


def encode_figure(figure: Figure, format: str) -> bytes:
    stream = io.BytesIO()
    signed: Any = {"pil_kwargs": dict(_SIGNATURES[format])} if format in _SIGNATURES else {}
    figure.savefig(stream, format=format, **signed)
    return stream.getvalue()


def plot_partition(
    h: Hierarchy,
    cut: int | nx.Graph | None = None,
    *,
    color: str = "yellow",
    ax: Axes | None = None,
) -> Axes:
    """Draw the outlines of a cut, or of the leaves, over the image."""
    regions = Regions(h)
    chosen = regions.is_leaf if cut is None else cut_rows(regions, cut)
    grid = regions.picture.grid
    ax = show_pixels(regions.picture.rgb, grid.shape, ax)
    outlines = _outlines(label_image(regions, chosen, regions.nodes), grid)
    ax.add_collection(
        LineCollection(list(outlines), colors=color, linewidths=0.6, capstyle="projecting")
    )
    return ax


def plot_map(saliency: Floats, *, cmap: str = "gray", ax: Axes | None = None) -> Axes:
    """Draw a saliency map, with 0 and 1 at the ends of the color scale."""
    return show_pixels(saliency, saliency.shape, ax, cmap=cmap, vmin=0, vmax=1)


def plot_overlay(
    image: ImageLike | Hierarchy,
    saliency: Floats,
    *,
    cmap: str = "inferno",
    alpha: float = 0.6,
    ax: Axes | None = None,
) -> Axes:
    """Draw a saliency map over its image."""
    rgb = image.picture.rgb if isinstance(image, Hierarchy) else read_image(image)
    ax = show_pixels(rgb, saliency.shape, ax)
    return show_pixels(saliency, saliency.shape, ax, cmap=cmap, alpha=alpha, vmin=0, vmax=1)


def show_pixels(pixels: Any, shape: tuple[int, ...], ax: Axes | None, **style: Any) -> Axes:
    """Draw an image of any size over the coordinates of an input of this shape."""
    ax = current_axes(ax)
    ax.imshow(pixels, extent=(-0.5, shape[1] - 0.5, shape[0] - 0.5, -0.5), **style)
    ax.set_axis_off()
    return ax


def _outlines(labels: Ints, grid: Grid) -> Floats:
    """Return each crack as a segment between two (x, y) points of the input."""
    cracks = Cracks.find(labels, grid)
    width = labels.shape[1]
    rows, columns = grid.edges
    start_row, start_column = np.divmod(cracks.after, width)
    end_row, end_column = np.divmod(cracks.before, width)
    points = [columns[start_column], rows[start_row], columns[end_column + 1], rows[end_row + 1]]
    return np.column_stack(points).reshape(-1, 2, 2).astype(np.float64) - 0.5
