"""Features of a region by itself."""

from dataclasses import dataclass

import numpy as np

from saltree._internal.types import Array
from saltree.cues.library.base import SIDES, TINY, Features, Scene, combined
from saltree.cues.library.pixels import gradient
from saltree.graph import Regions
from saltree.graph.trees import gather_down

_OF_APPEARANCE = "light red yellow chroma gradient peak_gradient sharpness smoothness"


@dataclass(frozen=True)
class Shape(Features):
    """Size, place, form, contact with the border and place in the tree. Reads those attributes."""

    names = (
        *combined("area y off_center_x off_center top bottom side_margin height width elongation"),
        *combined("fill raggedness border_share border_contact sides depth lifetime"),
        *combined("share_of_parent image_aspect"),
    )

    def measure(self, regions: Regions) -> dict[str, Array]:
        height, width = regions.picture.grid.shape
        area, perimeter, border = regions["area"], regions["perimeter"], regions["border"]
        y, x = regions.position.T
        box = regions["bbox"] / (height, width, height, width)
        tall, wide = (box[:, 2:] - box[:, :2]).T
        share = area / (height * width)
        return {
            "area": share,
            "y": y,
            "off_center_x": np.abs(x - 0.5),
            "off_center": np.hypot(y - 0.5, x - 0.5),
            "top": box[:, 0],
            "bottom": box[:, 2],
            "side_margin": np.minimum(box[:, 1], 1 - box[:, 3]),
            "height": tall,
            "width": wide,
            "elongation": tall * height / (wide * width),
            "fill": share / (tall * wide),
            "raggedness": perimeter / np.sqrt(area),
            "border_share": border / perimeter,
            "border_contact": border / np.sqrt(area),
            "sides": ((box == (0, 0, 1, 1)) @ np.ones(len(SIDES))),
            "depth": gather_down(regions.parent, np.ones(len(regions))),
            "lifetime": (regions.death - np.maximum(regions.birth, 0)) / len(regions),
            "share_of_parent": area / area[regions.parent],
            "image_aspect": np.array(height / width),
        }


@dataclass(frozen=True)
class Appearance(Features):
    """Color, texture and sharpness, also beside the image's. Reads ``lab`` and the pixels."""

    names = (
        *combined(_OF_APPEARANCE),
        *combined(_OF_APPEARANCE, "over_image"),
        *combined("image", "chroma gradient sharpness"),
        *combined("hue light_variance color_purity coarse_gradient upright_edges level_edges"),
    )

    def measure(self, regions: Regions) -> dict[str, Array]:
        scene, (light, red, yellow) = Scene.of(regions), regions["lab"].T
        fine, coarse = gradient(regions, 1), gradient(regions, 3)
        textures = np.pad(scene.textures, ((0, 0), (0, 24 - scene.textures.shape[1]))).reshape(
            -1, 6, 4
        )
        strong = textures[:, 2:].sum(axis=1) + 0.01
        own = {
            "light": light,
            "red": red,
            "yellow": yellow,
            "chroma": np.hypot(red, yellow),
            "gradient": regions.pool(fine),
            "peak_gradient": regions.pool(fine, "max"),
            "sharpness": (regions.pool(fine**2) + 1) / (regions.pool(coarse**2) + 4),
            "smoothness": textures[:, :2].sum(axis=(1, 2)),
        }
        return (
            own
            | {f"{name}_over_image": values - scene.mean(values) for name, values in own.items()}
            | {f"image_{name}": own[name][-1] for name in ("chroma", "gradient", "sharpness")}
            | {
                "hue": np.arctan2(yellow, red),
                "light_variance": regions.pool(regions.picture.planes[0], "variance"),
                "color_purity": np.square(scene.colors).sum(axis=1),
                "coarse_gradient": regions.pool(coarse),
                "upright_edges": strong[:, 0] / (strong.sum(axis=1) + TINY),
                "level_edges": strong[:, 1] / (strong.sum(axis=1) + TINY),
            }
        )
