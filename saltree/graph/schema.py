"""The vocabulary of a hierarchy graph."""

from string import digits

import networkx as nx

from saltree.errors import OptionError

INCLUSION = "inclusion"
ADJACENCY = "adjacency"
EDGE_KINDS = (INCLUSION, ADJACENCY)

TREE = "tree"
STACK = "stack"
PYRAMID = "pyramid"
STRUCTURES = {TREE: "merge tree", STACK: "stack of partitions", PYRAMID: "pyramid"}

#: The graph attribute that holds the name and options of the builder.
BUILDER = "builder"
#: The node attributes that hold a network's own saliency and its embedding.
DECODER_SALIENCY, EMBEDDING = "decoder_saliency", "embedding"
#: The graph attribute that names the network from which `DECODER_SALIENCY` came.
DECODER = "decoder"
#: The graph attribute that says, for each node attribute of a network, which weights gave it.
WEIGHTS_OF = "weights_of"
#: The graph attribute that records the steps from the scores to the saliency.
FUSION = "fusion"
#: The graph attribute that lists, for the name of each score, the attributes of its factors.
FACTORS = "factors"
#: The graph attribute that estimates how right the map is.
EXPECTED_IOU = "expected_iou"
#: The graph attribute that lists the boxes of the closer looks that a tree has grown on.
LOOKS = "looks"

#: The node attribute in which every model leaves its result.
SALIENCY = "saliency"
#: That in which a trained model leaves its scores.
PROBABILITY = "probability"
#: Those in which `saltree.correct` leaves its change, and the value before it.
CORRECTION, UNCORRECTED = "correction", "uncorrected"
#: The node attribute for the object's share of a region's pixels that count.
OBJECT_SHARE = "object_share"
#: The node attribute for the share of a region's pixels that count. Without it, all do.
COUNTED_SHARE = "counted_share"
#: The node attribute for the true class or instance of most of a region's pixels, or -1.
TRUE_LABEL = "true_label"
#: The graph attribute with the names of those labels.
LABEL_NAMES = "label_names"
#: The attribute of a leaf that is one region of a user's label image: its value there.
LABEL = "label"
#: The attribute of an adjacency edge that holds the mean contour strength along its boundary.
CONTOUR = "contour"

ADJACENCY_SCOPES = ("all", "leaves")
NODE_ATTRIBUTES = ("area", "centroid", "bbox", "lab", "perimeter", "border")
RESERVED_ATTRIBUTES = (*NODE_ATTRIBUTES, "altitude", "level", "source")

Shape = tuple[int, ...]
#: The shapes that saltree's own attributes must keep. () is one number.
NODE_SHAPES: dict[str, Shape] = {
    "area": (),
    "centroid": (2,),
    "bbox": (4,),
    "lab": (3,),
    "perimeter": (),
    "border": (),
    "altitude": (),
    "level": (),
}
EDGE_SHAPES: dict[str, Shape] = {"weight": (), "boundary": (), "fraction": (), CONTOUR: ()}

#: The Lab distance at which the weight of a new adjacency edge falls to 1/e.
SIGMA_COLOR = 10.0
#: The contour strength at which it does, on edges that have one.
SIGMA_CONTOUR = 0.1


def network_features(graph: nx.Graph) -> list[str]:
    """Return the node attributes that the graph notes as a network's features."""
    notes = graph.graph
    noted = notes.get(WEIGHTS_OF, {}).keys() - {DECODER_SALIENCY}
    # A graph of format 2 names only its decoder: by its features, and a number if they are new.
    implied = (EMBEDDING, notes[DECODER].rstrip(digits)) if DECODER in notes else ()
    return sorted({*implied, *noted})


def network_attributes(graph: nx.Graph) -> list[str]:
    """Return all node attributes that a network may have given. Each is a mean over pixels."""
    return [DECODER_SALIENCY, EMBEDDING, *network_features(graph)]


def forget_derivation(h: nx.Graph) -> None:
    """Drop the record of an earlier saliency, with its estimate and its correction."""
    h.graph.pop(EXPECTED_IOU, None)
    if {"plus": CORRECTION} in h.graph.pop(FUSION, {}).get("steps", ()):
        for data in h.nodes.values():
            data.pop(CORRECTION, None)
            data.pop(UNCORRECTED, None)


def check_keeps_features(graph: nx.Graph, name: str) -> None:
    """Refuse a name for a result that would replace a network's features, which `select` reads."""
    if name in network_features(graph) and any(name in data for data in graph.nodes.values()):
        raise OptionError(
            f"the attribute {name!r} holds a network's features; choose another name, or first "
            f"remove them with saltree.Regions(h).erase([{name!r}])"
        )
