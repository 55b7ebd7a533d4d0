"""Features from other nodes' values: ancestors, the whole image, and an earlier score."""

from dataclasses import dataclass

import numpy as np

from saltree._internal.types import Array, Floats, Ints
from saltree.cues.base import Cue, scalar
from saltree.cues.library.base import TINY, Features, Scene, combined, weighted
from saltree.cues.library.paths import Roads
from saltree.cues.transforms import Transform
from saltree.errors import CueError
from saltree.graph import Regions
from saltree.graph.painting import along_ancestors
from saltree.graph.trees import lowest_above


def _ancestors_of_size(regions: Regions, share: float) -> Ints:
    return lowest_above(regions.parent, regions["area"] >= min(share, 1) * regions["area"][-1])


@dataclass(frozen=True)
class _OfColumns(Features, Transform):
    """Works on some columns of a cue, or on all."""

    only: tuple[str, ...] | None = None

    @property
    def factors(self) -> list[Cue]:
        return []  # they are only other views of the source

    def columns(self, regions: Regions) -> list[str]:
        return list(self.table(regions))

    def _chosen(self, regions: Regions) -> dict[str, Floats]:
        values = self.source(regions).reshape(len(regions), -1).T
        table = dict(zip(self.source.columns(regions), values, strict=True))
        for name in self.only or ():
            if name not in table:
                raise CueError(f"cue {self.source.name} has no column {name!r}")
        return table if self.only is None else {name: table[name] for name in self.only}


@dataclass(frozen=True)
class Ancestral(_OfColumns):
    """A cue's columns at each region's smallest ancestor that covers a given share of the image."""

    shares: tuple[float, ...] = (0.03, 0.12)

    def measure(self, regions: Regions) -> dict[str, Array]:
        table = self._chosen(regions)
        above = {share: _ancestors_of_size(regions, share) for share in self.shares}
        return {f"{name}@{share:g}": table[name][above[share]] for share in above for name in table}


@dataclass(frozen=True)
class Ranked(_OfColumns):
    """For each column of a cue, the share of the image that has a lower value."""

    def measure(self, regions: Regions) -> dict[str, Array]:
        scene = Scene.of(regions)
        return {
            f"rank({name})": _rank(scene, values) for name, values in self._chosen(regions).items()
        }


def _rank(scene: Scene, values: Floats) -> Floats:
    order = np.argsort(values[scene.rows], kind="stable")
    below: Floats = np.append(0, np.cumsum(scene.area[order]))
    return below[values[scene.rows][order].searchsorted(values)]


@dataclass(frozen=True)
class Context(Features, Transform):
    """What a first score in 0-1 says around a region, for a second stage to learn from.

    It gives that score on the region, its ancestors, its neighbors and the regions like it, the
    odds of its colors, and its place beside the object that the score outlines.
    """

    names = (
        *combined("own inside path parent parent_inside"),
        *combined("ancestor_0.02 inside_0.02 ancestor_0.08 inside_0.08 ancestor_0.2 inside_0.2"),
        *combined("near", "0.06 0.12 0.3"),
        *combined("like", "mean color texture", "0.12 1"),
        *combined("color_odds texture_odds object_y object_x object_distance rank of_best"),
        *combined("best total certainty neighbors open_neighbors best_neighbor worst_neighbor"),
        *combined("above below walk joined_color color_to_object color_to_ground"),
        *combined("joined_contour contour_to_object contour_to_ground"),
    )

    @property
    def factors(self) -> list[Cue]:
        return [self.source]

    def measure(self, regions: Regions) -> dict[str, Array]:
        roads, score = Roads.of(regions), scalar(self.source, regions)
        scene = roads.scene
        known = score[scene.rows]
        inside, mass = scene.lift(known), known * scene.area + TINY
        table = {"own": score, "inside": inside, "path": along_ancestors(regions, score, "mean")}
        table |= {"parent": score[regions.parent], "parent_inside": inside[regions.parent]}
        for share in (0.02, 0.08, 0.2):
            above = _ancestors_of_size(regions, share)
            table |= {f"ancestor_{share:g}": score[above], f"inside_{share:g}": inside[above]}
        for radius in (0.06, 0.12, 0.3):
            table[f"near_{radius:g}"] = weighted(scene.nearness(radius), known)
        for name, likeness in scene.likeness.items():
            for radius in (0.12, 1.0):
                table[f"like_{name}_{radius:g}"] = weighted(
                    likeness**2 * scene.nearness(radius), known
                )
        for name, counts in (("color", scene.colors), ("texture", scene.textures)):
            odds = mass @ counts[scene.rows] / (scene.area @ counts[scene.rows] + TINY)
            table[f"{name}_odds"] = counts @ odds

        center = mass @ scene.position / mass.sum()
        spread = np.sqrt(mass @ np.square(scene.position - center) / mass.sum() + 1e-4)
        y, x = ((regions.position - center) / spread).T
        table |= {"object_y": y, "object_x": np.abs(x), "object_distance": np.hypot(y, x)}
        table |= {"rank": _rank(scene, score), "of_best": score / (known.max() + TINY)}
        table |= {"best": known.max(), "total": mass.sum(), "certainty": mass @ known / mass.sum()}
        return table | self._along_roads(roads, known)

    @staticmethod
    def _along_roads(roads: Roads, known: Floats) -> dict[str, Array]:
        scene, touching = roads.scene, roads.length > 0
        lower = scene.position[:, 0] > scene.position[:, :1]
        table = {
            "neighbors": weighted(roads.length, known),
            "open_neighbors": weighted(roads.length * np.exp(-roads.contour / 8), known),
            "best_neighbor": (touching * known).max(axis=1),
            "worst_neighbor": np.where(touching, known, 1).min(axis=1),
            "above": weighted(roads.length * ~lower, known),
            "below": weighted(roads.length * lower, known),
            "walk": roads.diffusion @ known,
        }
        for name, distance in roads.geodesics.items():
            table[f"joined_{name}"] = weighted(
                np.exp(np.maximum(distance / -12, -30)) * scene.area, known
            )
            for side, sure in (("object", known >= 0.8 * known.max()), ("ground", known <= 0.1)):
                others = np.where(np.eye(len(known), dtype=bool), 500, distance)[:, sure]
                table[f"{name}_to_{side}"] = others.min(axis=1, initial=500)
        return dict(zip(table, scene.lift(np.column_stack(list(table.values()))).T, strict=True))
