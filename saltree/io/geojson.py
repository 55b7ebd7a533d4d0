"""The regions of a cut as polygons in GeoJSON."""

import json

import networkx as nx
import numpy as np

from saltree.errors import HierarchyError
from saltree.image.outlines import outlines
from saltree.io.plain import json_row, to_plain


def encode_geojson(cut: nx.Graph) -> bytes:
    """Return a feature for each node that has pixels, with the columns of `to_plain`."""
    from scipy.ndimage import find_objects  # slow to import

    plain, labels = to_plain(cut), cut.graph.get("labels")
    if not isinstance(labels, np.ndarray):
        raise HierarchyError("GeoJSON holds the regions of one cut, such as h.cut(20)")
    features = []
    for node, window in enumerate(find_objects(labels + 1)):
        if window is None or node not in plain:
            continue
        corner = np.array([window[1].start, window[0].start])
        parts = [
            [(r + corner).tolist() for r in rings] for rings in outlines(labels[window] == node)
        ]
        kind, points = ("Polygon", parts[0]) if len(parts) == 1 else ("MultiPolygon", parts)
        features.append(
            {
                "type": "Feature",
                "id": node,
                "geometry": {"type": kind, "coordinates": points},
                "properties": json_row(plain.nodes[node]),
            }
        )
    return json.dumps({"type": "FeatureCollection", "features": features}).encode()
