"""Views of pictures with their objects, and a simulated user who marks them."""

import cv2
import numpy as np
from scipy import ndimage

import saltree
from saltree.builders.closer_look import framed
from saltree.graph.arrays.statistics import resized
from saltree.image.grid import read_box
from saltree.interactive.marks import Mark, parse_marks
from saltree.interactive.select.leaves import EMBEDDINGS, SCORES

SMALLEST = 500  # pixels of an object


def instances_of(source):
    pairs = zip(source.annotations.objects, source.annotations.masks(), strict=True)
    masks = [mask for each, mask in pairs if not each["iscrowd"]]
    return saltree.read_image(source.image), masks


def salient_of(example):
    return saltree.read_image(example.image), [example.read_mask().objects]


def box_of(mask):
    left, top, width, height = cv2.boundingRect(np.uint8(mask))
    return np.array([top, left, top + height, left + width])


def drawn(masks, count, random):
    """Draw some of the objects. Larger ones are likelier."""
    odds = np.sqrt([np.count_nonzero(each) for each in masks]).clip(max=200)
    places = random.choice(len(masks), min(len(masks), count), False, odds / odds.sum())
    return [masks[k] for k in places]


def view_of(image, masks, random, turned):
    """Mirror and crop a picture. With the chance `turned`, its rows become its columns.

    A network that has learned from a picture shows its usual faults only on the turned one.
    """
    masks, shape = [mask for mask in masks if mask.sum() >= SMALLEST], np.array(image.shape[:2])
    if masks and random.random() < 0.3:  # as the closer look frames an object
        box = box_of(drawn(masks, 1, random)[0]).reshape(2, 2)
        box = box + (box[1] - box[0]) * random.uniform(-0.05, 0.3, (2, 2)) * [[-1], [1]]
        top, left, bottom, right = framed(box, shape)
    else:
        sides = (shape * random.uniform(0.75, 1.15, 2).clip(max=1)).astype(int)
        top, left = random.integers(shape - sides + 1)
        bottom, right = sides + np.array([top, left])
    step, axes = random.choice([1, -1]), (1, 0) if random.random() < turned else (0, 0)

    def viewed(array):
        return np.ascontiguousarray(array[top:bottom, left:right][:, ::step].swapaxes(*axes))

    shown = zip(map(viewed, masks), masks, strict=True)
    return viewed(image), [seen for seen, mask in shown if seen.sum() > 0.6 * mask.sum()]


def shapes(random):
    """Draw flat shapes. Their masks are a little off, so that a user wants to touch them up."""
    image = np.full((*random.integers(200, 400, 2), 3), random.integers(256, size=3), np.uint8)
    labels = np.zeros(image.shape[:2], np.uint8)
    for label in range(1, random.integers(3, 7)):
        middle, radius = random.uniform(0.1, 0.9, 2) * labels.shape[::-1], random.uniform(15, 80)
        angles = np.linspace(0, 2 * np.pi, random.choice([3, 4, 6, 40]), False) + random.random()
        corners = np.column_stack([np.cos(angles), np.sin(angles)]) * random.uniform(0.6, 1.2, 2)
        outline = middle + radius * corners
        cv2.fillPoly(image, [np.int32(outline)], random.integers(256, size=3).tolist(), cv2.LINE_AA)
        if random.random() < 0.6:
            outline[np.cos(angles - 6 * random.random()) > 0.7] += random.normal(0, 0.1 * radius, 2)
        cv2.fillPoly(labels, [np.int32(outline)], label)
    return image, [labels == label for label in range(1, labels.max() + 1)]


def part_of(image, random):
    """Return a plump region of one color, which stands for a part of an object, such as a wheel."""
    h = saltree.bpt(image, 100, working_size=200, adjacency="leaves")
    area, box = (np.array([h.nodes[node][name] for node in h]) for name in ("area", "bbox"))
    fill = area / (box[:, 2:] - box[:, :2]).prod(axis=1)
    odds = fill.clip(max=0.8) ** 10 * (area > 0.01 * area.max()) * (area < 0.3 * area.max()) + 1e-12
    return ndimage.binary_fill_holes(h.mask(random.choice(list(h), p=odds / odds.sum())))


def weaken(h, random):
    """Take away some of the leaves' attributes, as other models and builders would."""
    if random.random() < 0.06:
        for name in ["dino", "compact", *SCORES, *EMBEDDINGS][: random.choice([2, 5])]:
            for leaf in h.leaves:
                h.nodes[leaf].pop(name, None)


def cut_around(h, mask, random):
    """Edit the weights as a user might, so that they show the object."""
    inside = dict(zip(sorted(h), saltree.pool(h, mask) > 0.5, strict=True))
    least = random.choice([0, 1])
    for u, v, edge in h.edges(data=True):
        if edge["kind"] == "adjacency" and (inside[u] or inside[v]):
            edge["weight"] = max(edge["weight"], least) if inside[u] == inside[v] else 0.0


def squared_depths(mask):
    """Return each pixel's squared distance to the nearest one outside the mask or the picture."""
    depths = cv2.distanceTransform(np.pad(np.uint8(mask), 1), cv2.DIST_L2, cv2.DIST_MASK_5)
    return depths[1:-1, 1:-1] ** 2


class User:
    """Marks one object. The user sees the working size, and may be careless."""

    def __init__(self, grid, mask, others, random, *, boxes):
        self.grid, self.random, self.box, self.hints = grid, random, None, []
        self.share = resized(mask, grid.working_shape).clip(0, 1)
        self.truth = self.share > 0.5
        self.care = 1.0 if random.random() < 0.87 else random.uniform(0.3, 0.9)
        #: Some users scatter many clicks, without a look at the selection.
        self.scattered = self._scattered() if random.random() < 0.04 else []
        self.tool = random.choice(["point", "line", "mask"], p=[0.91, 0.06, 0.03])
        if boxes:
            start, end = box_of(mask).reshape(2, 2)
            slack = random.uniform(-0.1, 1, (2, 2)) * (end - start) * random.choice([0, 0.05, 0.15])
            self.box = read_box(np.append(start - slack[0], end + slack[1]), grid.shape).reshape(4)
        if others and random.random() < (0.6 if boxes else 0.04):
            self.hints = [Mark("mask", False, np.argwhere(np.any(others, axis=0) & ~mask))]

    def mark(self, chosen):
        """Return the next mark, or None if there is no error. Most go on the largest error."""
        if self.hints and chosen.any():
            return self.hints.pop()
        if self.random.random() < 0.03:  # a mark that pays no heed to the selection
            inside = bool(self.random.random() < 0.5) or self.truth.all()
            return self._mark(squared_depths(self.truth == inside).clip(max=400), inside, 0.3)
        extra, missed = squared_depths(chosen & ~self.truth), squared_depths(self.truth & ~chosen)
        inside = bool(missed.max() >= extra.max())
        depth = missed if inside else extra
        return self._mark(depth, inside, self.care) if depth.any() else None

    def _scattered(self):
        reach = self.random.choice([15, 50, 400])
        near = ~self.truth & ndimage.maximum_filter(self.truth, 2 * reach)
        marks = []
        for inside, where in ((True, self.truth), (False, near)):
            cells = self.random.permutation(np.argwhere(where))[: self.random.integers(3, 40)]
            marks += [Mark("point", inside, self._pixels(cell[None])) for cell in cells]
        order = np.arange(len(marks))
        orders = [order, order[::-1], self.random.permutation(order)]
        return [marks[k] for k in self.random.choice(orders)]

    def _pixels(self, cells):
        middles = [(edges[:-1] + edges[1:]) // 2 for edges in self.grid.edges]
        return np.column_stack([each[at] for each, at in zip(middles, cells.T, strict=True)])

    def _mark(self, depth, inside, care):
        deep = np.flatnonzero(depth >= care**2 * depth.max())
        cells = np.array([np.unravel_index(self.random.choice(deep), depth.shape)])
        thickness = int(np.sqrt(depth[tuple(cells[0])]) / 2) + 1
        if self.tool != "point":  # a line through that pixel, which keeps clear of the outline
            angle, length = self.random.uniform(0, np.pi), self.random.integers(5, 80)
            line = cells + np.outer(np.arange(-length, length + 1), [np.sin(angle), np.cos(angle)])
            line = np.rint(line).clip(0, np.array(depth.shape) - 1).astype(int)
            stops = np.flatnonzero(depth[tuple(line.T)] < 0.2 * depth[tuple(cells[0])])
            start = stops[stops < length].max(initial=-1) + 1
            cells = line[[start, stops[stops > length].min(initial=len(line)) - 1]]
        pixels = self._pixels(cells)
        given = pixels[0] if self.tool == "point" else pixels
        if self.tool == "mask":  # the stroke of a brush
            blank = np.zeros(self.grid.shape, np.uint8)
            given = cv2.line(blank, *pixels[:, ::-1].tolist(), 1, thickness) > 0
        return parse_marks([{self.tool: given, "label": inside}], self.grid.shape)[0]
