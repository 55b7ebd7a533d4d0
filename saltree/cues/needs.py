"""Giving the nodes the attributes of a network that a cue needs."""

from collections.abc import Mapping

import numpy as np

from saltree.backbones import DINOv2, Network
from saltree.builders.object_tree import note_source
from saltree.errors import CueError
from saltree.graph import Regions
from saltree.graph.schema import DECODER, DECODER_SALIENCY, EMBEDDING, WEIGHTS_OF


def with_needs(regions: Regions, needs: Mapping[str, str | None]) -> Regions:
    """Return regions that have these attributes: those given, or those of a copy of their graph."""
    complete = regions
    for attribute, name in needs.items():
        network = Network(name or "compact")  # saved cues that name none have always read this
        # Only a model knows which weights of DINOv2 its cue was trained on, and it provides those.
        takes_any = name is None or attribute == DINOv2.name
        if not (_has(regions, attribute) if takes_any else holds(regions, attribute, network)):
            complete = Regions(regions.graph.copy()) if complete is regions else complete
            provide(complete, attribute, network, regions)
    return complete


def holds(regions: Regions, attribute: str, network: Network) -> bool:
    """Tell whether the nodes have an attribute, unless the graph says it is of other weights."""
    if not _has(regions, attribute):
        return False
    notes = regions.graph.graph
    found = notes.get(WEIGHTS_OF, {}).get(attribute)
    if found is None:  # as in a graph of format 2, which names only its decoder
        is_features = attribute == network.features
        found = Network(attribute)._weights_of(attribute) if is_features else notes.get(DECODER)
    # A tree that was built with a user's decoder serves in place of that of the shipped one.
    found = found or str(network.name)
    return network._weights_of(attribute) in (found, found.split()[0])


def provide(regions: Regions, attribute: str, network: Network, seen: Regions) -> None:
    """Write an attribute from the pixels of `seen`, on which the backbone runs only once."""
    rgb = seen.picture.rgb
    grid = seen.cached((provide, network.backbone), lambda: network.backbone(rgb))
    if attribute == network.features:
        values = seen.pool_coarse(grid).astype(np.float32)
    elif attribute in (DECODER_SALIENCY, EMBEDDING):
        decoded = seen.cached((provide, network), lambda: network(rgb, grid))
        values = (
            seen.pool_coarse(decoded.embedding)
            if attribute == EMBEDDING
            else seen.pool(decoded.saliency, resize=True)
        )
    else:
        raise CueError(f"a cue needs {attribute!r}, which the network {network.name} does not give")
    regions.write(attribute, values)
    note_source(regions.graph, attribute, network)


def _has(regions: Regions, attribute: str) -> bool:
    """A user's number under the name of a network's vectors does not count."""
    if not all(attribute in data for data in regions.data):
        return False
    return attribute == DECODER_SALIENCY or np.ndim(regions.data[0][attribute]) == 1
