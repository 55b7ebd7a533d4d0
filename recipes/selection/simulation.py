"""Graphs with their objects, and a simulated user who marks them."""

import pickle
from typing import NamedTuple

import cv2
import numpy as np

import saltree
from saltree.graph.arrays.statistics import resized
from saltree.interactive.select.leaves import EMBEDDINGS, FEATURES, SCORES

SMALLEST = 600  # pixels of an object
#: The decoder has seen the upright pictures. Turned ones show the faults that it has on new ones.
VIEWS = {
    "mirrored": lambda array: array[:, ::-1],
    "turned": lambda array: array.swapaxes(0, 1),
    "upright": lambda array: array,
}


class Scene(NamedTuple):
    graph: saltree.Hierarchy
    objects: list  # a mask for each


def instances_of(source):
    pairs = zip(source.annotations.objects, source.annotations.masks(), strict=True)
    masks = [mask for each, mask in pairs if not each["iscrowd"]]
    return saltree.read_image(source.image), [mask for mask in masks if mask.sum() >= SMALLEST]


def salient_of(example):
    mask = example.read_mask().objects
    return saltree.read_image(example.image), [mask] if mask.sum() >= SMALLEST else []


def cache_scene(path, read, model, view, **options):
    if not path.exists():
        image, masks = read()
        turn, h = VIEWS[view], None
        if masks:
            _, h = saltree.saliency(turn(image), model, return_graph=True, **options)
            kept = {
                *h.nodes[0].keys() & {*SCORES, *EMBEDDINGS, *FEATURES},
                *saltree.graph.schema.RESERVED_ATTRIBUTES,
            }
            leaves = set(h.leaves)
            for node, data in h.nodes.items():
                for name in data.keys() - (kept if node in leaves else kept - {*FEATURES}):
                    del data[name]
        path.write_bytes(pickle.dumps((h, [np.packbits(turn(mask)) for mask in masks])))


def load_scene(path):
    h, packed = pickle.loads(path.read_bytes())
    shape = h.image_shape if packed else None
    unpacked = (np.unpackbits(each, count=np.prod(shape)).reshape(shape) for each in packed)
    return Scene(h, [each.view(bool) for each in unpacked])


def weaken(h, random):
    """Take away or blur some of the leaves' attributes, as other models and builders would."""
    leaves, draw = [h.nodes[leaf] for leaf in h.leaves], random.random()
    lost = ["saliency"] if random.random() < 0.3 else []
    if "dino" in leaves[0] and draw < 0.15:
        lost += ["dino"]
        if draw < 0.04:
            lost += [*SCORES, *EMBEDDINGS]
    for data in leaves:
        for name in lost:
            data.pop(name, None)


def cut_around(h, mask, random):
    """Edit the weights as a user might, so that they show the object."""
    inside = dict(zip(sorted(h), saltree.pool(h, mask) > 0.5, strict=True))
    least = random.choice([0, 1])
    for u, v, edge in h.edges(data=True):
        if edge["kind"] == "adjacency" and (inside[u] or inside[v]):
            edge["weight"] = max(edge["weight"], least) if inside[u] == inside[v] else 0.0


def squared_depths(mask):
    """Return each pixel's squared distance to the nearest one outside the mask or the picture."""
    depths = cv2.distanceTransform(np.pad(np.uint8(mask), 1), cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
    return depths[1:-1, 1:-1] ** 2


class User:
    """Marks one object. The user sees the working size, and may be careless."""

    def __init__(self, grid, mask, random):
        self.grid, self.random = grid, random
        self.share = resized(mask, grid.working_shape).clip(0, 1)
        self.truth = self.share > 0.5
        self.care = 1.0 if random.random() < 0.75 else random.uniform(0.3, 0.9)
        self.draws = random.random() < 0.08
        self.marks = {"clicks": [], "box": None, "foreground": [], "background": []}
        if random.random() < 0.12:
            pixels = np.argwhere(mask)
            start, end = pixels.min(axis=0), pixels.max(axis=0) + 1
            slack = random.uniform(-0.1, 1, (2, 2)) * (end - start) * random.choice([0, 0.05, 0.15])
            self.marks["box"] = np.append(start - slack[0], end + slack[1])

    def begin(self):
        """Make the first marks. Some users mark both sides at once, before they see any error."""
        if self.marks["box"] is None:
            self.mend(np.zeros_like(self.truth))
        if self.random.random() < (0.7 if self.draws else 0.07):
            for inside, count in (
                (True, self.random.integers(3)),
                (False, self.random.integers(4)),
            ):
                depth = squared_depths(self.truth == inside).clip(max=400)
                for _ in range(count if depth.any() else 0):
                    self._mark(depth, inside, care=0.3)

    def mend(self, chosen):
        """Mark the largest error, and tell whether there was one."""
        extra, missed = squared_depths(chosen & ~self.truth), squared_depths(self.truth & ~chosen)
        inside = missed.max() >= extra.max()
        if has_error := (missed if inside else extra).any():
            self._mark(missed if inside else extra, inside, self.care)
        return has_error

    def _mark(self, depth, inside, care):
        deep = np.flatnonzero(depth >= care**2 * depth.max())
        cells = np.array([np.unravel_index(self.random.choice(deep), depth.shape)])
        if self.draws:  # a line through that pixel, which keeps clear of the outline
            angle, length = self.random.uniform(0, np.pi), self.random.integers(5, 80)
            line = cells + np.outer(np.arange(-length, length + 1), [np.sin(angle), np.cos(angle)])
            line = np.rint(line).clip(0, np.array(depth.shape) - 1).astype(int)
            stops = np.flatnonzero(depth[tuple(line.T)] < 0.2 * depth[tuple(cells[0])])
            start = stops[stops < length].max(initial=-1) + 1
            cells = line[[start, stops[stops > length].min(initial=len(line)) - 1]]
        pixels = np.transpose(
            [edges[at] for edges, at in zip(self.grid.edges, cells.T, strict=True)]
        )
        if self.draws:
            self.marks["foreground" if inside else "background"].append(pixels)
        else:
            self.marks["clicks"].append((*pixels[0], inside))
