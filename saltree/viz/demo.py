"""The figure of the demo."""

from matplotlib.figure import Figure

from saltree.image import ImageLike, read_image
from saltree.models import saliency
from saltree.viz.plots import plot_map, plot_partition, show_pixels


def overview(image: ImageLike) -> Figure:
    """Return a figure of a picture, its regions and the map of the default model."""
    rgb = read_image(image)
    saliency_map, h = saliency(rgb, return_graph=True)
    height, width = rgb.shape[:2]
    figure = Figure(figsize=(12, min(4 * height / width, 8) + 0.4), layout="constrained")
    photo, regions, result = figure.subplots(1, 3)
    show_pixels(rgb, rgb.shape, photo).set_title("Photo")
    plot_partition(h, ax=regions).set_title(f"{len(h.leaves)} leaves of {len(h)} regions")
    plot_map(saliency_map, ax=result).set_title("Saliency")
    return figure
