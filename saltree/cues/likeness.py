"""The cue that tells which label of some examples a region would have."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Self, TypeAlias

import networkx as nx
import numpy as np

from saltree._internal.numerics import one_thread, squared_distances
from saltree._internal.options import check_choice
from saltree._internal.parts import NO_OPTION, Arrays, set_field
from saltree._internal.types import Floats, Ints
from saltree.backbones.network import DEFAULT_NETWORK, NETWORKS, Network
from saltree.builders import ObjectTree
from saltree.builders.closer_look import LEAST_ZOOM, Box, Viewer, bounds_of, framed, zoom_of
from saltree.cues.base import Cue
from saltree.cues.needs import with_needs
from saltree.errors import CueError, OptionError
from saltree.graph import Regions
from saltree.graph.schema import DECODER, DECODER_SALIENCY, WEIGHTS_OF
from saltree.image import Picture
from saltree.image.masks import LabelImage
from saltree.image.masks.mask import check_fits
from saltree.image.masks.names import enter_label
from saltree.io.sources import read_source

#: Pairs of a picture or its graph, and its label image.
Examples: TypeAlias = Iterable[tuple[Any, Any]]

# Chosen on training pairs, as docs/guides/labelling.md says. The features have length 1.
_LAB_SCALE, _PLACE_SCALE = np.array([0.004, 0.03, 0.03]), np.array([0.16, 0.1])
_RIDGE, _SHARPNESS, _BALANCE, _TRUST_IN_SALIENCY = 0.08, 7.0, 0.6, 0.5
_MOST_LEAVES = 3000  # the fit takes their cube in time


@dataclass(frozen=True, eq=False, repr=False)
class Likeness(Arrays, Cue):
    """For each label of some labelled pictures, how likely a region is to have it.

    Make one with `Likeness.of`. It is a kernel ridge regression on the examples' leaves, by a
    network's features, color and place. It starts from how often each label was found at the
    region's saliency in the examples, and fits what that leaves. A region's scores sum to 1.

    Parameters
    ----------
    labels : array of int
        The label of each entry of the scores, ascending.
    names : dict
        The names of those that have one.
    network, weights : str
        The network whose features it compares, and their digest.
    center, spread, leaves, coefficients, trend : array
        What `of` has fitted.

    Examples
    --------
    >>> import saltree
    >>> photo = saltree.demo_photo()
    >>> cue = saltree.cues.Likeness.of([(photo, photo[..., 2] > 128)])
    >>> saltree.score(saltree.object_tree(photo[:, ::-1], 20), cue).shape
    (39, 2)
    """

    labels: Ints = field(metadata=NO_OPTION)
    names: Mapping[int, str] = field(metadata=NO_OPTION)
    network: str = field(metadata=NO_OPTION)
    weights: str = field(metadata=NO_OPTION)
    center: Floats = field(metadata=NO_OPTION)
    spread: Floats = field(metadata=NO_OPTION)
    leaves: Floats = field(metadata=NO_OPTION)
    coefficients: Floats = field(metadata=NO_OPTION)
    trend: Floats = field(metadata=NO_OPTION)

    def __post_init__(self) -> None:
        check_choice("network", self.network, NETWORKS)
        set_field(self, "labels", np.asarray(self.labels))  # a model file holds lists
        for name in ("center", "spread", "leaves", "coefficients", "trend"):
            set_field(self, name, np.asarray(getattr(self, name), np.float32))

    def __repr__(self) -> str:
        return f"<Likeness to {len(self.labels)} labels, by the network {self.network}>"

    @classmethod
    def of(cls, examples: Examples, network: str = DEFAULT_NETWORK) -> Self:
        """Fit the cue to examples, once for any number of pictures.

        Parameters
        ----------
        examples : list of (picture or Hierarchy, LabelImage or array)
            The labels are anything that `saltree.LabelImage.read` takes, and may be partial. One
            name is one label, whatever its number in each example. A picture gets a closer look
            at its labels if they are small, and a graph is used as it is.
        network : str
            The name of a shipped network, such as "dino". A graph without its features, or with
            those of other weights, gets them from its pixels.

        Returns
        -------
        Likeness
            It keeps at most 3,000 leaves, spread evenly over the labels.

        Raises
        ------
        OptionError
            If the examples show fewer than two labels.
        """
        from scipy.linalg import solve

        check_choice("network", network, NETWORKS)
        labels, names, weights, rows = _read_examples(examples, network)
        features, rest, saliency, pixels = rows
        center, spread = features.mean(axis=0), features.std(axis=0) + 1e-6
        kept = _evenly_by_label(pixels.argmax(axis=1))
        leaves = _described(features[kept], rest[kept], center, spread)
        targets = pixels[kept] / pixels[kept].sum(axis=1, keepdims=True)
        sides = np.column_stack([saliency, 1 - saliency])
        with one_thread("scipy.linalg"):
            # The share of each label in what is salient, and in what is not.
            joint = sides.T @ pixels + 1e-9
            trend = joint / joint.sum(axis=1, keepdims=True) - 1 / len(labels)
            trend *= _TRUST_IN_SALIENCY
            kernel = np.exp(-squared_distances(leaves, leaves))
            kernel[np.diag_indices(len(kept))] += _RIDGE
            left_over = targets - 1 / len(labels) - sides[kept] @ trend
            coefficients = solve(kernel, left_over, assume_a="pos")
        trend -= _BALANCE / _SHARPNESS * np.log(targets.mean(axis=0) + 1e-3)  # favors rare labels
        return cls(labels, names, network, weights, center, spread, leaves, coefficients, trend)

    @property
    def needs(self) -> Mapping[str, str | None]:
        return _needs(self.network)

    def compute(self, regions: Regions) -> Floats:
        features, rest, saliency = _read(regions, self.network, self.weights)
        described = _described(features, rest, self.center, self.spread)
        with one_thread("numpy"):
            fitted = np.exp(-squared_distances(described, self.leaves)) @ self.coefficients
            fitted += np.column_stack([saliency, 1 - saliency]) @ self.trend
        odds = np.exp(_SHARPNESS * (fitted - fitted.max(axis=1, keepdims=True)))
        return np.asarray(odds / odds.sum(axis=1, keepdims=True))


def network_of(graph: nx.Graph) -> str:
    """Name the shipped network that built a graph, or else the default one."""
    name = graph.graph.get(DECODER)
    return name if name in NETWORKS else DEFAULT_NETWORK


def _needs(network: str) -> dict[str, str | None]:
    return {NETWORKS[network].name: network, DECODER_SALIENCY: network}


def _weights(regions: Regions, network: str) -> str:
    """A graph of format 2 notes none."""
    return str(regions.graph.graph.get(WEIGHTS_OF, {}).get(NETWORKS[network].name, ""))


def _read(regions: Regions, network: str, weights: str) -> tuple[Floats, Floats, Floats]:
    """Return each region's features, its scaled color and place, and its saliency."""
    if weights and _weights(regions, network) not in ("", weights):
        raise CueError(
            f"these graphs hold features from different weights of {network}, which cannot be "
            "compared; build all of them with the same backbone"
        )
    rest = np.hstack([regions["lab"] * _LAB_SCALE, regions.position * _PLACE_SCALE])
    features = regions[NETWORKS[network].name].astype(np.float32)
    return features, rest, regions[DECODER_SALIENCY].clip(0, 1)


def _described(features: Floats, rest: Floats, center: Floats, spread: Floats) -> Floats:
    standard = (features - center) / spread
    length = np.linalg.norm(standard, axis=1, keepdims=True) + 1e-9
    return np.hstack([standard / length, rest], dtype=np.float32)


def _read_examples(
    examples: Examples, network: str
) -> tuple[Ints, dict[int, str], str, list[Floats]]:
    """Return the labels, names and weights, and `_read` of the leaves with their labels' areas."""
    tables, areas, weights = [], [], ""
    legend: dict[int, str] = {}
    for regions, image in _pairs(examples, network):
        weights = weights or _weights(regions, network)
        found, codes = np.unique(image.values, return_inverse=True)
        bins = np.arange(len(found) + 1) - 0.5
        shares = regions.pool(codes.reshape(image.values.shape), "histogram", bins=bins)
        kept = regions.is_leaf & (shares[:, found >= 0].sum(axis=1) > 0)
        tables.append([each[kept] for each in _read(regions, network, weights)])
        area = (shares * regions["area"][:, None])[kept] / image.values.size
        own: dict[int, Any] = {}
        for label, column in zip(found.tolist(), area.T, strict=True):
            if label >= 0 and column.any():
                number = enter_label(legend, label, image.names.get(label, ""))
                own[number] = own.get(number, 0) + column
        areas.append(own)
    labels = sorted(legend)
    if len(labels) < 2:
        raise OptionError(
            f"the examples must show two labels or more, such as an object and its background; "
            f"they show {labels}"
        )
    for table, own in zip(tables, areas, strict=True):
        table.append(np.column_stack([own.get(k, np.zeros(len(table[0]))) for k in labels]))
    names = {label: name for label, name in legend.items() if name}
    return np.array(labels), names, weights, list(map(np.concatenate, zip(*tables, strict=True)))


def _pairs(examples: Examples, network: str) -> Iterator[tuple[Regions, LabelImage]]:
    for pair in examples if isinstance(examples, Iterable) else [examples]:
        if not isinstance(pair, list | tuple) or len(pair) != 2:
            raise OptionError(
                f"examples are a list of (picture or graph, labels); got {pair!r:.60}"
            )
        source = pair[0] if isinstance(pair[0], Regions) else read_source(pair[0])
        image = LabelImage.read(pair[1])
        seen = source if isinstance(source, Picture) else source.picture.grid
        check_fits(image.values.shape, seen.shape[:2], "an example's label image")
        if isinstance(source, Picture):
            source = Viewer(ObjectTree(network=Network(network)), source).tree(_boxes(image.values))
        yield with_needs(Regions.of(source), _needs(network)), image


def _boxes(labels: Ints) -> list[Box]:
    """Frame all labels but the commonest, if they are too small for the network to see."""
    found, counts = np.unique(labels, return_counts=True)
    things = (labels >= 0) & (labels != found[counts.argmax()])
    boxes = [framed(bounds_of(things), labels.shape)] if things.any() else []
    return [box for box in boxes if zoom_of(box, labels.shape) >= LEAST_ZOOM]


def _evenly_by_label(labels: Ints) -> Ints:
    """Choose leaves so that the labels take turns, and no rare one is lost."""
    order = np.random.default_rng(0).permutation(len(labels))
    order = order[labels[order].argsort(kind="stable")]
    turn = np.arange(len(order)) - labels[order].searchsorted(labels[order])
    return np.sort(order[turn.argsort(kind="stable")[:_MOST_LEAVES]])
