"""The usual way to get a region tree in Python, which speed figures are ratios to."""

import sys

import higra as hg
import numpy as np
from PIL import Image
from skimage.segmentation import slic


def baseline(image):
    """SLIC with 300 segments, then Higra's Ward tree on the regions' mean colors."""
    labels = slic(image, n_segments=300)
    pixels = hg.get_4_adjacency_graph(labels.shape)
    regions = hg.make_region_adjacency_graph_from_labelisation(pixels, labels)
    colors = hg.rag_accumulate_on_vertices(regions, hg.Accumulators.mean, image.astype(np.float64))
    return hg.binary_partition_tree_ward_linkage(regions, colors, hg.attribute_vertex_area(regions))


if __name__ == "__main__":
    with Image.open(sys.argv[1]) as picture:
        baseline(np.asarray(picture.convert("RGB")))
