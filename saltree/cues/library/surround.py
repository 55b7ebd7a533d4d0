"""Features of a region against the rest of the image."""

from dataclasses import dataclass

import numpy as np

from saltree._internal.types import Array
from saltree.cues.library.base import SIDES, TINY, Features, Scene, combined, weighted
from saltree.graph import Regions


@dataclass(frozen=True)
class RangeContrast(Features):
    """Unlikeness in color and texture, near and far. Reads ``lab`` and the pixels."""

    radii: tuple[float, ...] = (0.12, 0.3, 1.0)

    @property
    def names(self) -> tuple[str, ...]:
        gaps = (
            f"{name}_{radius:g}" for radius in self.radii for name in ("mean", "color", "texture")
        )
        return (*gaps, "lighter", "redder", "yellower")

    def measure(self, regions: Regions) -> dict[str, Array]:
        scene = Scene.of(regions)
        table: dict[str, Array] = {}
        gaps = {"mean": scene.color_gap} | {
            name: 1 - scene.likeness[name] for name in ("color", "texture")
        }
        for radius in self.radii:
            weights = scene.nearness(radius)
            for name, gap in gaps.items():
                table[f"{name}_{radius:g}"] = np.einsum("ij,ij->i", weights, gap) / weights.sum(
                    axis=1
                )
        lab = regions["lab"]
        around = lab - weighted(scene.nearness(self.radii[0]), lab[scene.rows])
        return table | {"lighter": around[:, 0], "redder": around[:, 1], "yellower": around[:, 2]}


@dataclass(frozen=True)
class BorderLikeness(Features):
    """Likeness to each side's regions. Reads ``border``, ``bbox``, ``lab`` and the pixels."""

    names = (
        *combined("mean color texture", "top bottom lesser_side greater_side all"),
        *combined("nearest_mean nearest_color color_odds"),
    )

    def measure(self, regions: Regions) -> dict[str, Array]:
        scene = Scene.of(regions)
        table: dict[str, Array] = {}
        # A subtree may touch no border, so each region on its frame counts for a little.
        lengths = (
            scene.touches
            * (regions["border"][scene.rows] / np.maximum(scene.touches.sum(axis=1), 1) + 1)[
                :, None
            ]
        )
        lengths = (lengths / (lengths.sum(axis=0) + TINY)).astype(np.float32)
        for name, values in (scene.likeness | {"mean": scene.color_gap}).items():
            top, left, bottom, right = sides = (values @ lengths).T
            table |= {
                f"{name}_top": top,
                f"{name}_bottom": bottom,
                f"{name}_lesser_side": np.minimum(left, right),
                f"{name}_greater_side": np.maximum(left, right),
                f"{name}_all": sides.sum(axis=0) / len(SIDES),
            }
        on_border = scene.touches.any(axis=1)
        border_colors = lengths.mean(axis=1) @ scene.colors[scene.rows]
        return table | {
            "nearest_mean": scene.color_gap[:, on_border].min(axis=1, initial=200),
            "nearest_color": scene.likeness["color"][:, on_border].max(axis=1, initial=0),
            "color_odds": scene.colors
            @ (border_colors / (border_colors + scene.colors[-1] + TINY)),
        }


@dataclass(frozen=True)
class ColorSpread(Features):
    """How much of the image is like a region, and where. Reads ``lab`` and the pixels."""

    names = (
        *combined("mean color texture both", "amount height width off_center y"),
        *combined("pixel", "off_center width rarity"),
    )

    def measure(self, regions: Regions) -> dict[str, Array]:
        scene = Scene.of(regions)
        table: dict[str, Array] = {}
        box = regions["bbox"][scene.rows] / np.tile(regions.picture.grid.shape, 2)
        offset = scene.position - 0.5
        moments = np.hstack([offset, offset**2 + (box[:, 2:] - box[:, :2]) ** 2 / 12])
        kinds = {
            name: values * scene.area.astype(np.float32) for name, values in scene.likeness.items()
        }
        kinds["both"] = kinds["color"] * scene.likeness["texture"]
        for name, weights in kinds.items():
            y, x, yy, xx = weighted(weights, moments).T
            table |= {
                f"{name}_amount": weights.sum(axis=1),
                f"{name}_height": yy - y**2,
                f"{name}_width": xx - x**2,
                f"{name}_off_center": yy + xx,
                f"{name}_y": y,
            }
        by_color = weighted(scene.colors[scene.rows].T * scene.area, moments)
        return table | {
            "pixel_off_center": scene.colors @ (by_color[:, 2] + by_color[:, 3]),
            "pixel_width": scene.colors @ (by_color[:, 3] - by_color[:, 1] ** 2),
            "pixel_rarity": scene.colors @ -np.log(scene.colors[-1] + TINY),
        }
