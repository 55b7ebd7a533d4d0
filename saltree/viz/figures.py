"""The figures that commands write: the demo's, and the files of a comparison."""

import io
import textwrap
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.figure import Figure

from saltree._internal.files import PathLike
from saltree._internal.options import check_choice
from saltree._internal.outputs import write_file
from saltree._internal.types import Bytes
from saltree.image import ImageLike, read_image
from saltree.image.working import WorkingPicture
from saltree.metrics import Benchmark, Comparison
from saltree.metrics.comparison import FORMATS, summary_table
from saltree.models import saliency
from saltree.viz.plots import plot_f_curves, plot_map, plot_partition, plot_pr_curves, show_pixels

#: An image's picture or None, its mask, and each method's map.
Thumbnails = Sequence[Bytes | None]

BENCHMARK_FILES = (*(f"table{suffix}" for suffix in FORMATS.values()), "grid.png", "grid.pdf")
COMPARISON_FILES = (
    *(f"scores{suffix}" for suffix in FORMATS.values()),
    *("per-image.csv", "pr.png", "f.png", "worst.png", "pr.pdf", "f.pdf"),
)

_CELL_INCHES = 1.9
_GRID_INCHES = 1.3


def thumbnail(image: ImageLike) -> Bytes:
    return WorkingPicture.read(image, 300).rgb


def benchmark_files(benchmark: Benchmark, rows: Sequence[tuple[str, Thumbnails]]) -> list[bytes]:
    """Return the contents of `BENCHMARK_FILES`. Each row of the grid has a label."""
    grid = _grid(benchmark.methods, rows)
    tables = (benchmark.table(kind).encode() for kind in FORMATS)
    return [*tables, *(_encode(grid, kind, bbox_inches="tight") for kind in ("png", "pdf"))]


def _grid(methods: Sequence[str], rows: Sequence[tuple[str, Thumbnails]]) -> Figure:
    """Draw a row for each image: its picture, its true mask, and each method's map."""
    first = int(all(thumbnails[0] is None for _, thumbnails in rows))
    titles = ["Picture", "True mask", *methods][first:]
    shapes = [np.asarray(thumbnails[1]).shape for _, thumbnails in rows]
    heights = _GRID_INCHES * np.clip([shape[0] / shape[1] for shape in shapes], 0.4, 1.6)
    figure = Figure(figsize=(len(titles) * _GRID_INCHES, heights.sum()), dpi=200)
    layout = {"left": 0, "right": 1, "bottom": 0, "top": 1, "wspace": 0.03, "hspace": 0.04}
    axes = figure.subplots(
        len(rows), len(titles), squeeze=False, height_ratios=heights, gridspec_kw=layout
    )
    for line, (label, thumbnails), shape in zip(axes, rows, shapes, strict=True):
        line[0].set_ylabel(textwrap.fill(label, 14), fontsize=9, parse_math=False)
        for ax, pixels in zip(line, thumbnails[first:], strict=True):
            ax.set(xticks=[], yticks=[], frame_on=False)
            if pixels is not None:  # a map of another size is shown as it is scored
                ax.imshow(pixels, extent=(0, shape[1], shape[0], 0))
    for ax, title in zip(axes[0], titles, strict=True):
        ax.set_title(textwrap.fill(title, 18), fontsize=9, parse_math=False)
    return figure


def comparison_files(
    comparison: Comparison, thumbnails: Mapping[str, Thumbnails], n: int
) -> list[bytes]:
    """Return the contents of `COMPARISON_FILES`."""
    data = comparison.to_dict()
    tables = [*(summary_table(data, kind) for kind in FORMATS), comparison.per_image_table()]
    evaluations = {method: comparison.evaluation(method) for method in comparison.methods}
    figures = [Figure(figsize=(5, 4.5), dpi=150, layout="constrained") for _ in range(2)]
    plot_pr_curves(evaluations, ax=figures[0].subplots())
    plot_f_curves(evaluations, ax=figures[1].subplots())
    figures.append(_worst_cases(comparison, thumbnails, n))
    contents = [*map(str.encode, tables), *(_encode(figure, "png") for figure in figures)]
    return contents + [_encode(figure, "pdf") for figure in figures[:2]]


def _worst_cases(comparison: Comparison, thumbnails: Mapping[str, Thumbnails], n: int) -> Figure:
    """Draw a block for each method, with a column for each of its worst images."""
    methods, n = comparison.methods, min(n, len(comparison.images))
    scores = [comparison.per_image(method)["s_measure"] for method in methods]
    labels = ["image", "mask", *methods]
    first = int(next(iter(thumbnails.values()))[0] is None)
    # Up to three methods are all shown on each one's cases; beyond that, the sheet would be huge.
    shown = [
        [*range(first, 2), *(range(2, len(labels)) if len(methods) <= 3 else [2 + own])]
        for own in range(len(methods))
    ]
    height = len(methods) * (len(shown[0]) * _CELL_INCHES * 0.85 + 0.4)
    figure = Figure(figsize=(max(n, 3) * _CELL_INCHES + 0.4, height), layout="constrained")
    blocks = figure.subfigures(len(methods), squeeze=False)[:, 0]
    for block, method, rows in zip(blocks, methods, shown, strict=True):
        block.suptitle(f"The worst cases of {method}, by S", parse_math=False)
        axes = block.subplots(len(rows), n, squeeze=False, subplot_kw={"xticks": [], "yticks": []})
        for column, image in zip(axes.T, comparison.worst(method, n), strict=True):
            column[0].set_title(image[-24:], fontsize=9, parse_math=False)
            for ax, row in zip(column, rows, strict=True):
                ax.imshow(thumbnails[image][row])
                if row >= 2:
                    score = scores[row - 2][comparison.images.index(image)]
                    ax.set_xlabel(f"S {score:.2f}", fontsize=8, labelpad=1)
        for ax, row in zip(axes[:, 0], rows, strict=True):
            ax.set_ylabel(labels[row][-20:], fontsize=9, parse_math=False)
    return figure


def save_figure(figure: Figure, path: PathLike, *, overwrite: bool = False) -> None:
    """Write a figure as saltree's own file, in the format that the suffix names."""
    suffix = Path(path).suffix.lstrip(".").lower()
    check_choice("a figure's suffix", suffix, figure.canvas.get_supported_filetypes())
    write_file(path, _encode(figure, suffix), "figure", overwrite)


def _encode(figure: Figure, format: str, **options: Any) -> bytes:
    stream = io.BytesIO()
    undated: Any = {"metadata": {"CreationDate": None}} if format == "pdf" else {}
    with rc_context({"pdf.fonttype": 42}):  # publishers refuse the default, Type 3
        figure.savefig(stream, format=format, **undated, **options)
    return stream.getvalue()


def overview(image: ImageLike) -> Figure:
    """Return the demo's figure: a picture, its regions and the map of the default model."""
    rgb = read_image(image)
    saliency_map, h = saliency(rgb, return_graph=True)
    height, width = rgb.shape[:2]
    figure = Figure(figsize=(12, min(4 * height / width, 8) + 0.4), layout="constrained")
    photo, regions, result = figure.subplots(1, 3)
    show_pixels(rgb, rgb.shape, photo).set_title("Photo")
    plot_partition(h, ax=regions).set_title(f"{len(h.leaves)} leaves of {len(h)} regions")
    plot_map(saliency_map, ax=result).set_title("Saliency")
    return figure
