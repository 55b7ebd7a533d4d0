"""The figures that commands write."""

import io
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from saltree._internal.files import PathLike
from saltree._internal.options import check_choice
from saltree._internal.outputs import write_file
from saltree.image import ImageLike, read_image
from saltree.models import saliency
from saltree.viz.plots import plot_map, plot_partition, show_pixels


def save_figure(figure: Figure, path: PathLike, *, overwrite: bool = False) -> None:
    """Write a figure as saltree's own file, in the format that the suffix names."""
    suffix = Path(path).suffix.lstrip(".").lower()
    check_choice("a figure's suffix", suffix, figure.canvas.get_supported_filetypes())
    write_file(path, encode_figure(figure, suffix), "figure", overwrite)


def encode_figure(figure: Figure, format: str) -> bytes:
    stream = io.BytesIO()
    undated: Any = {"metadata": {"CreationDate": None}} if format == "pdf" else {}
    figure.savefig(stream, format=format, **undated)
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
