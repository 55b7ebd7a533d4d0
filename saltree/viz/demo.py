"""The figure of the demo."""

from __future__ import annotations

from matplotlib.figure import Figure

from saltree.image import ImageLike, read_image
from saltree.models import saliency
from saltree.viz.pixels import show_pixels
from saltree.viz.plots import plot_map, plot_partition


def overview(image: ImageLike) -> Figure:
    """Return a figure of a picture, its regions and the map of the default model.

    Parameters
    ----------
    image : path, PIL image or array
        The picture.

    Returns
    -------
    matplotlib.figure.Figure
        Three plots side by side. `save_figure` writes it.

    Raises
    ------
    ImageError
        If the picture cannot be read.

    Examples
    --------
    >>> import saltree
    >>> len(saltree.viz.overview(saltree.demo_photo()[::8, ::8]).axes)
    3
    """
    rgb = read_image(image)
    saliency_map, h = saliency(rgb, return_graph=True)
    height, width = rgb.shape[:2]
    figure = Figure(figsize=(12, min(4 * height / width, 8) + 0.4), layout="constrained")
    photo, regions, result = figure.subplots(1, 3)
    show_pixels(rgb, rgb.shape, photo).set_title("Photo")
    plot_partition(h, ax=regions).set_title(f"{len(h.leaves)} leaves of {len(h)} regions")
    plot_map(saliency_map, ax=result).set_title("Saliency")
    return figure
