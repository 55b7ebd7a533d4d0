"""The files of a comparison: tables, curves and sheets of the worst cases."""

from collections.abc import Mapping, Sequence

from matplotlib import rc_context
from matplotlib.figure import Figure

from saltree._internal.types import Bytes
from saltree.graph.raster import WorkingPicture
from saltree.image import ImageLike
from saltree.metrics import Comparison
from saltree.metrics.tables import FORMATS, summary_table
from saltree.viz.curves import plot_f_curves, plot_pr_curves
from saltree.viz.saving import encode_figure

#: For each image: its picture or None, its mask, and each method's map.
Thumbnails = Mapping[str, Sequence[Bytes | None]]

FILES = (
    *(f"scores{suffix}" for suffix in FORMATS.values()),
    *("per-image.csv", "pr.png", "f.png", "worst.png", "pr.pdf", "f.pdf"),
)

_CELL_INCHES = 1.9


def thumbnail(image: ImageLike) -> Bytes:
    return WorkingPicture.read(image, 200).rgb


def report_files(comparison: Comparison, thumbnails: Thumbnails, n: int) -> dict[str, bytes]:
    """Return the contents of each of `FILES`."""
    data = comparison.to_dict()
    tables = [*(summary_table(data, kind) for kind in FORMATS), comparison.per_image_table()]
    evaluations = {method: comparison.evaluation(method) for method in comparison.methods}
    figures = [Figure(figsize=(5, 4.5), dpi=150, layout="constrained") for _ in range(2)]
    plot_pr_curves(evaluations, ax=figures[0].subplots())
    plot_f_curves(evaluations, ax=figures[1].subplots())
    figures.append(_worst_cases(comparison, thumbnails, n))
    contents = [*map(str.encode, tables), *(encode_figure(figure, "png") for figure in figures)]
    with rc_context({"pdf.fonttype": 42}):  # publishers refuse the default, Type 3
        contents += [encode_figure(figure, "pdf") for figure in figures[:2]]
    return dict(zip(FILES, contents, strict=True))


def _worst_cases(comparison: Comparison, thumbnails: Thumbnails, n: int) -> Figure:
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
