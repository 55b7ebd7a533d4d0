"""Features from paths through the adjacency graph."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from saltree._internal.jit import summing_kernel
from saltree._internal.types import Array, Floats
from saltree.cues.library.base import TINY, Features, Scene, combined
from saltree.cues.library.pixels import barrier_distance, gradient
from saltree.graph import Regions
from saltree.graph.adjacency import partition_boundaries
from saltree.graph.boundaries import Cracks
from saltree.graph.cuts import label_image

_UNREACHABLE = 1e3


class Roads:
    """The adjacency graph of a scene's references, as dense tables."""

    def __init__(self, regions: Regions) -> None:
        self.scene = scene = Scene.of(regions)
        number, size = np.cumsum(scene.chosen) - 1, len(scene.rows)
        first, second, length = partition_boundaries(regions, scene.chosen)
        self.length = _symmetric(size, number[first], number[second], length)
        cracks = Cracks.find(label_image(regions, scene.chosen, number), regions.picture.grid)
        strength = gradient(regions, 1).ravel()
        mean = cracks.boundaries(strength[cracks.before] + strength[cracks.after])
        #: The mean gradient along each boundary.
        self.contour = _symmetric(
            size, mean.first, mean.second, mean.length / 2 / cracks.boundaries().length
        )
        self.color_gap = scene.color_gap[scene.rows]

    @classmethod
    def of(cls, regions: Regions) -> Self:
        return regions.cached(cls.__name__, lambda: cls(regions))

    @cached_property
    def geodesics(self) -> dict[str, Floats]:
        """The least sum of color steps, and of squared contour strengths, between references."""
        costs = {
            "color": np.maximum(self.color_gap - 3, 0.1),
            "contour": self.contour**2 / 30 + 0.1,
        }
        return {
            name: _shortest_paths(np.where(self.length > 0, cost, _UNREACHABLE).astype(np.float32))
            for name, cost in costs.items()
        }

    @cached_property
    def diffusion(self) -> Floats:
        """Where a random walk from each reference ends, that prefers long, weak boundaries."""
        ease = np.sqrt(self.length / (self.length.max() + TINY)) * np.exp(
            -(self.color_gap + self.contour) / 10
        )
        stay = 0.02 * ease.sum(axis=1) + 1e-5
        return np.linalg.inv(np.diag(ease.sum(axis=1) + stay) - ease) * stay


def _symmetric(size: int, first: Array, second: Array, values: Floats) -> Floats:
    table = np.zeros((size, size), np.float32)
    table[first, second] = table[second, first] = values
    return table


@summing_kernel
def _shortest_paths(cost: Floats) -> Floats:
    via = np.empty(len(cost), np.float32)
    for k in range(len(cost)):
        cost[k, k] = 0
    for k in range(len(cost)):
        for j in range(len(cost)):
            via[j] = cost[k, j]
        for i in range(len(cost)):
            first = cost[i, k]
            for j in range(len(cost)):
                known, offered = cost[i, j], first + via[j]
                cost[i, j] = offered if offered < known else known
    return cost


@dataclass(frozen=True)
class BoundaryConnectivity(Features):
    """How easily the image border is reached (after Zhu et al. 2014), and the outline's strength.

    Reads the adjacency edges, ``border``, ``bbox``, ``lab`` and the pixels.
    """

    names = (
        *combined(
            "color contour",
            "to_top to_bottom to_nearer_side to_farther_side to_border "
            "span_10 contact_10 span_30 contact_30",
        ),
        *combined("walk", "to_bottom to_border off_center"),
        *combined("outline_contour outline_contrast light_barrier chroma_barrier"),
    )

    def measure(self, regions: Regions) -> dict[str, Array]:
        roads = Roads.of(regions)
        scene = roads.scene
        table: dict[str, Array] = {}
        border = regions["border"][scene.rows] / np.sqrt(regions["area"][-1])
        for name, distance in roads.geodesics.items():
            top, left, bottom, right = (
                distance[:, side].min(axis=1, initial=_UNREACHABLE) for side in scene.touches.T
            )
            table |= {
                f"{name}_to_top": top,
                f"{name}_to_bottom": bottom,
                f"{name}_to_nearer_side": np.minimum(left, right),
                f"{name}_to_farther_side": np.maximum(left, right),
                f"{name}_to_border": np.minimum(top, np.minimum(left, right)),
            }
            for reach in (10, 30):
                joined = np.exp(np.maximum(-np.square(distance / reach), -30))
                span = joined @ scene.area
                table |= {
                    f"{name}_span_{reach}": span,
                    f"{name}_contact_{reach}": joined @ border / np.sqrt(span),
                }
        top, left, bottom, right = (roads.diffusion @ scene.touches).T
        outline = roads.length.sum(axis=1) + TINY
        table |= {
            "walk_to_bottom": bottom,
            "walk_to_border": top + left + right,
            "walk_off_center": roads.diffusion @ np.square(scene.position - 0.5).sum(axis=1),
            "outline_contour": (roads.length * roads.contour).sum(axis=1) / outline,
            "outline_contrast": (roads.length * roads.color_gap).sum(axis=1) / outline,
        }
        lifted = dict(zip(table, scene.lift(np.column_stack(list(table.values()))).T, strict=True))
        inset = 1 + min(regions.picture.grid.working_shape) // 50  # past a thin frame
        light, red, yellow = (
            regions.pool(barrier_distance(plane, inset)) for plane in regions.picture.planes
        )
        return lifted | {"light_barrier": light, "chroma_barrier": red + yellow}
