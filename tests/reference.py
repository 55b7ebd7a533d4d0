"""Slow versions of the definitions, written on pixel masks, that the library is checked against."""

from itertools import combinations

import networkx as nx
import numpy as np
from skimage.color import rgb2lab


def masks(h):
    labels, tree = h.labels, h.tree
    return {node: np.isin(labels, [node, *nx.descendants(tree, node)]) for node in h}


def shared_boundary(a, b):
    pairs = (a[1:] & b[:-1], a[:-1] & b[1:], a[:, 1:] & b[:, :-1], a[:, :-1] & b[:, 1:])
    return int(sum(pair.sum() for pair in pairs))


def perimeter(mask):
    padded = np.pad(mask, 1)
    return shared_boundary(padded, ~padded)


def border(mask):
    return int(mask[0].sum() + mask[-1].sum() + mask[:, 0].sum() + mask[:, -1].sum())


def geometry(mask):
    rows, columns = np.nonzero(mask)
    return {
        "area": len(rows),
        "centroid": (rows.mean(), columns.mean()),
        "bbox": (rows.min(), columns.min(), rows.max() + 1, columns.max() + 1),
        "perimeter": perimeter(mask),
        "border": border(mask),
    }


def partitions(h):
    """Return the sets of nodes that stand together, from fine to coarse."""
    if h.structure != "tree":
        levels = dict(h.nodes(data="level"))
        return [{n for n in h if levels[n] == level} for level in sorted(set(levels.values()))]
    tree = h.tree
    steps = [{node for node in h if not tree.out_degree(node)}]
    for node in sorted(set(h) - steps[0]):
        steps.append(steps[-1] - set(tree[node]) | {node})
    return steps


def same_partition(a, b):
    pairs = np.unique(np.column_stack([np.ravel(a), np.ravel(b)]), axis=0)
    return len(pairs) == len(np.unique(a)) == len(np.unique(b))


def peers(h):
    found = {}
    for partition in partitions(h):
        for node in partition:
            found.setdefault(node, partition - {node})
    return found


def adjacency(region_masks, steps):
    pairs = {pair for step in steps for pair in combinations(sorted(step), 2)}
    lengths = {(a, b): shared_boundary(region_masks[a], region_masks[b]) for a, b in pairs}
    return {pair: length for pair, length in lengths.items() if length}


def stored_adjacency(graph):
    edges = graph.edges(data=True)
    return {(min(u, v), max(u, v)): d["boundary"] for u, v, d in edges if d["kind"] == "adjacency"}


class Vilaplana:
    """Equations 1 to 5 and 13, with mean colors unless another distance of two masks is given."""

    def __init__(self, h, distance=None):
        self.masks, self.peers = masks(h), peers(h)
        self.counted = sorted(h)[: None if h.structure == "tree" else -1]
        lab = rgb2lab(h.picture.rgb)
        self.distance = distance or (lambda a, b: np.linalg.norm(lab[a].mean(0) - lab[b].mean(0)))
        self.points = {n: (np.argwhere(m) + 0.5) / m.shape for n, m in self.masks.items()}

    def w_b(self, i):
        return np.exp(-border(self.masks[i]) / perimeter(self.masks[i]) / 0.5)

    def w_c(self, i):
        return np.exp(-((np.square(self.points[i] - 0.5).sum(axis=1).mean() / 0.36**2) ** 4))

    def term(self, i, j, sigma2):
        w_s = np.exp(-np.linalg.norm(self.points[i].mean(0) - self.points[j].mean(0)) / sigma2)
        return self.masks[j].mean() * w_s * self.distance(self.masks[i], self.masks[j])

    def local(self, i):
        own, others = self.masks[i], [self.masks[j] for j in self.peers[i]]
        return sum(shared_boundary(own, m) * self.distance(own, m) for m in others) / perimeter(own)

    def global_(self, i, sigma2=4):
        return sum(self.term(i, j, sigma2) for j in self.peers[i])

    def soh(self, i):
        contrast = sum(self.term(i, j, 4) * self.w_b(j) for j in self.peers[i])
        return self.w_b(i) * self.w_c(i) * contrast

    def over_regions(self, scores, reduce):
        """Reduce, for each pixel, the scores of the regions that hold it."""
        layers = [np.where(self.masks[n], scores[n], np.nan) for n in self.counted]
        return reduce(layers, axis=0)


def stretched(values):
    return (values - np.min(values)) / np.ptp(values)


def linear_system(h, evidence, confidence, strengths):
    """Return J and b of the energy, for nodes in ascending order."""
    weighted = nx.Graph()
    weighted.add_nodes_from(sorted(h))
    for u, v, data in h.edges(data=True):
        weighted.add_edge(u, v, weight=strengths.get(data["kind"], 0) * data["weight"])
    return nx.laplacian_matrix(weighted).toarray() + np.diag(confidence), confidence * evidence


def lifted(h, values, how):
    """Combine the values of one partition over each region's pixels."""
    pixels = np.zeros(h.image_shape)
    for node, value in values.items():
        mask = h.mask(node)
        pixels[mask] = value / mask.sum() if how == "sum" else value

    def majority(inside):
        found, counts = np.unique(inside, return_counts=True)
        return found[counts.argmax()]

    reduce = majority if how == "majority" else getattr(np, how)
    return [reduce(pixels[h.mask(node)]) for node in sorted(h)]
