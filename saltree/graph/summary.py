"""What a prompt and a notebook show of a hierarchy."""

from html import escape

import numpy as np

from saltree.graph.boundaries import Cracks
from saltree.graph.regions import Regions
from saltree.graph.schema import STRUCTURES
from saltree.image import Grid
from saltree.image.write import data_uri

_MOST_ROWS = 40


def summary_line(regions: Regions) -> str:
    """Return the structure, the size of the image, and the numbers of nodes and edges."""
    height, width = regions.picture.grid.shape
    others = {"other nodes": regions.other_nodes, "other edges": regions.other_edges}
    added = "".join(f"; {noun}: {len(each)}" for noun, each in others.items() if each)
    return (
        f"<Hierarchy: {STRUCTURES[regions.structure]} of a {width} x {height} image; "
        f"{len(regions)} nodes, {regions.is_leaf.sum()} leaves, "
        f"{len(regions.adjacency)} adjacency edges{added}>"
    )


def summary_html(regions: Regions) -> str:
    """Return the image with its leaves outlined, beside the range of each node attribute."""
    grid = Grid.fit(regions.picture.grid.working_shape, 260)
    thumbnail = grid.shrink(regions.picture.rgb)
    labels = np.array(grid.sample(regions.labels.layers[0]))
    thumbnail.reshape(-1, 3)[Cracks.find(labels, grid).before] = (255, 255, 0)

    numeric = set(regions.numeric_attributes())
    rows = []
    for name in regions.attributes()[:_MOST_ROWS]:
        count = sum(name in data for data in regions.data)
        span = f"{regions[name].min():.4g} to {regions[name].max():.4g}" if name in numeric else ""
        rows.append(f"<tr><td>{escape(str(name))}</td><td>{count}</td><td>{span}</td></tr>")
    return (
        f"<div><p><code>{escape(summary_line(regions))}</code></p>"
        '<div style="display: flex; gap: 1em; align-items: start">'
        f'<img src="{data_uri(thumbnail)}" alt="The leaves">'
        f"<table><tr><th>attribute</th><th>nodes</th><th>range</th></tr>{''.join(rows)}</table>"
        "</div></div>"
    )
