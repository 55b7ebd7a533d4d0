"""A merge tree on learned contours, in which whole objects are nodes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from saltree._internal.files import PathLike
from saltree._internal.options import check_choice, check_flag
from saltree._internal.parts import PART, set_field
from saltree._internal.types import Floats
from saltree.backbones.network import NETWORKS, Backbone, Decoded, Network, as_network
from saltree.builders.base import Builder, check_tree_size
from saltree.builders.merges import (
    MergeCost,
    merge_by_contour,
    merge_by_embedding,
    merge_by_function,
)
from saltree.builders.object_leaves import (
    FEWEST_LEAVES,
    Look,
    along_cracks,
    contour_map,
    find_leaves,
    pool_leaves,
    scaled_count,
    seen_area,
)
from saltree.graph import Hierarchy
from saltree.graph.build import assemble_tree
from saltree.graph.schema import DECODER, DECODER_SALIENCY, EMBEDDING, WEIGHTS_OF
from saltree.image import ImageLike, Layers, Picture
from saltree.image.grid import DEFAULT_WORKING_SIZE
from saltree.image.working import MAX_COSTLY_PIXELS, WorkingPicture

COSTS = ("learned", "contour")


@dataclass(frozen=True)
class ObjectTree(Builder):
    """The builder of `saltree.object_tree`, as a part of a model.

    Parameters
    ----------
    n_regions, cost : optional
        As in `saltree.object_tree`.
    network : Network or its name
        What finds the contours. As options of a model, ``backbone`` and ``decoder`` reach it.
    adjacency, working_size, auto_exposure, plain_edges, flat_shapes : optional
        As in `saltree.object_tree`.

    Examples
    --------
    >>> import saltree
    >>> saltree.models.soh.replace(builder=saltree.builders.ObjectTree(50)).builder.cost
    'learned'
    """

    name = "object_tree"

    n_regions: int | None = FEWEST_LEAVES
    cost: str | MergeCost = "learned"
    network: Network = field(default_factory=Network, metadata=PART)
    adjacency: str = "all"
    working_size: int | None = DEFAULT_WORKING_SIZE
    auto_exposure: bool = True
    plain_edges: bool = True
    flat_shapes: bool = False

    def __post_init__(self) -> None:
        check_tree_size(self.n_regions, self.adjacency, self.working_size)
        check_flag("auto_exposure", self.auto_exposure)
        check_flag("plain_edges", self.plain_edges)
        check_flag("flat_shapes", self.flat_shapes)
        if not callable(self.cost):
            check_choice("cost", self.cost, COSTS)
        set_field(self, "network", as_network(self.network))

    def build(self, image: ImageLike) -> Hierarchy:
        picture = WorkingPicture.read(
            image, self.working_size, MAX_COSTLY_PIXELS, auto_exposure=self.auto_exposure
        )
        return grow_tree(self, picture, self.network(picture.rgb))

    def _options(self) -> dict[str, Any]:
        # Where the shipped weights lie, and what runs them, does not make another tree.
        options, network = super()._options(), self.network
        shipped = NETWORKS.get(network.name or "")
        if shipped is not None and shipped.found_digest == network.backbone.found_digest:
            del options["network"]
        if not self.flat_shapes:  # so that it equals the record of a released version
            del options["flat_shapes"]
        return options | {
            "backbone": network.name,
            "decoder": network.decoder,
            "decoder_digest": None,
        }


def grow_tree(
    builder: ObjectTree, picture: WorkingPicture, decoded: Decoded, looks: Sequence[Look] = ()
) -> Hierarchy:
    """Grow the tree on a network's planes. It is as fine in each look's box as in a picture."""
    contours = contour_map(picture, decoded)
    leaves = find_leaves(
        picture, contours, builder.n_regions, builder.plain_edges, builder.flat_shapes, looks
    )
    strength, area = along_cracks(leaves, contours), seen_area(leaves, looks)
    pooled = pool_leaves(leaves, decoded, looks)
    if callable(builder.cost):
        children, altitudes = merge_by_function(leaves, builder.cost, strength, pooled)
    else:
        children, costs = (
            merge_by_embedding(leaves, strength, pooled["embedding"], area)
            if builder.cost == "learned"
            else merge_by_contour(leaves, strength)
        )
        altitudes = np.maximum.accumulate(costs)
    means = {DECODER_SALIENCY: pooled["saliency"], EMBEDDING: pooled["embedding"]}
    if features := builder.network.features:
        means[features] = pooled["backbone"]
    size = scaled_count(builder.n_regions, leaves, area), builder.adjacency
    h = assemble_tree(leaves, children, altitudes, *size, contours=strength, means=means)
    for attribute in means:
        note_source(h, attribute, builder.network)
    return h


def note_source(h: Hierarchy, attribute: str, network: Network) -> None:
    """Record which weights gave a node attribute, so that no model takes it for its own."""
    notes = h.graph
    # In a graph of format 2, the decoder's name is all that tells whose embedding it holds.
    known = notes.get(WEIGHTS_OF, {EMBEDDING: notes[DECODER]} if DECODER in notes else {})
    # A new dict, since copies of the graph share the old one.
    notes[WEIGHTS_OF] = known | {attribute: network._weights_of(attribute)}
    if attribute == DECODER_SALIENCY:
        notes[DECODER] = network.name or "own"


def object_tree(
    image: ImageLike,
    n_regions: int | None = ObjectTree.n_regions,
    *,
    cost: str | MergeCost = ObjectTree.cost,
    decoder: PathLike | None = None,
    backbone: PathLike | Backbone | None = None,
    adjacency: str = ObjectTree.adjacency,
    working_size: int | None = ObjectTree.working_size,
    layers: Layers | None = None,
    auto_exposure: bool = ObjectTree.auto_exposure,
    plain_edges: bool = ObjectTree.plain_edges,
    flat_shapes: bool = ObjectTree.flat_shapes,
) -> Hierarchy:
    """Build a merge tree on learned contours, in which whole objects are nodes.

    A small decoder reads the pixels and a backbone's features. The watershed basins of its contours
    merge into leaves, the leaves into parts, and the parts into objects, salient or not.

    Parameters
    ----------
    image : path, PIL image or array
        The picture.
    n_regions : int or None
        Keep the top of the tree, with so many leaves, or fewer if there are fewer basins.
        None keeps every basin.
    cost : {"learned", "contour"} or callable
        What orders the merges above the leaves. "contour" is the mean contour c along the common
        boundary. "learned" is (0.6 c + 0.4 d / (d + 2)) sqrt(s / (s + 0.01)), for the squared
        distance d of the regions' mean embeddings and the smaller one's share s of the picture.
        A function gets two regions and their boundary, and returns a number.
        A region has ``area``, ``lab``, ``layers``, and in
        ``features`` its means of ``"backbone"``, ``"embedding"`` and ``"saliency"``. The boundary
        is its length as a float, with c as the attribute ``contour``.
    decoder : path, optional
        A file from `saltree.train_decoder`, in place of the shipped one.
    backbone : {"compact2", "compact", "dino"}, path or callable, optional
        As in `saltree.backbones.Network`. The default, "compact2", comes with saltree. "dino" is
        slower and finds more objects; it needs the extra ``deep`` and a download.
    adjacency : {"all", "leaves"}
        Give adjacency edges to the regions of every cut, or to the leaves only.
    working_size : int or None
        Analyze at most this number squared of pixels. None keeps the full size. The decoder sees
        288 x 288 pixels either way, or 352 x 352 with "dino".
    layers : dict, optional
        Values beside the colors, by name, as in `saltree.with_layers`. The graph keeps them for
        cues and for a cost of your own, but the contours are those of the colors.
    auto_exposure : bool
        First stretch the picture's tones to the full range, so that exposure and bit depth do not
        matter. The graph keeps the stretched pixels.
    plain_edges : bool
        Let the leaves also follow the edges of the colors, which keeps small things that the
        network has overlooked. Without them the tree is built sooner.
    flat_shapes : bool
        Let the leaves also follow whatever stands out from a flat color, however thin: lettering,
        drawn lines, small shapes, or twigs against the sky.

    Returns
    -------
    Hierarchy
        A merge tree with the leaves 0 to N - 1, in which merge i made node N + i. With a built-in
        cost, ``altitude`` is the highest cost so far, in 0-1. Nodes have ``decoder_saliency``,
        ``embedding``, and the backbone's features as ``compact`` or ``dino``, so that cues need not
        run the networks again. Adjacency edges have c as ``contour``, and the ``weight``
        exp(-10 c).

    Raises
    ------
    BackboneError
        If the decoder was trained on another backbone, or what "dino" needs is missing.

    Examples
    --------
    >>> import saltree
    >>> h = saltree.object_tree(saltree.demo_photo(), 20)
    >>> len(h.leaves), h.nodes[0]["compact"].shape
    (20, (128,))
    """
    network = Network(backbone, decoder)
    builder = ObjectTree(
        n_regions, cost, network, adjacency, working_size, auto_exposure, plain_edges, flat_shapes
    )
    return builder(Picture.read(image, layers))


def object_contours(
    image: ImageLike,
    *,
    decoder: PathLike | None = None,
    backbone: PathLike | Backbone | None = None,
    working_size: int | None = ObjectTree.working_size,
    auto_exposure: bool = ObjectTree.auto_exposure,
) -> Floats:
    """Detect the contours of objects with the network of `saltree.object_tree`.

    Parameters
    ----------
    image : path, PIL image or array
        The picture.
    decoder, backbone, working_size, auto_exposure : optional
        As in `saltree.object_tree`.

    Returns
    -------
    ndarray of float32, H x W
        Contour strength in 0-1 at the size of the input. It is highest around salient objects,
        lower around other objects, and lowest between parts. The ridges are not thinned.

    Raises
    ------
    BackboneError
        If the decoder was trained on another backbone, or what "dino" needs is missing.

    Examples
    --------
    >>> import saltree
    >>> saltree.object_contours(saltree.demo_photo()).shape
    (400, 600)
    """
    network = Network(backbone, decoder)
    ObjectTree(working_size=working_size, auto_exposure=auto_exposure)  # checks both
    picture = WorkingPicture.read(
        image, working_size, MAX_COSTLY_PIXELS, auto_exposure=auto_exposure
    )
    return picture.grid.enlarge(contour_map(picture, network(picture.rgb)))
