"""Masks in COCO's JSON format, read and written through pycocotools."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from saltree._internal.types import Array, Bools


def instance_mask(segmentation: Any, shape: tuple[int, int]) -> Array:
    """Draw one of COCO's segmentations: polygons, or lengths of runs, packed or not."""
    from pycocotools import mask as coco

    if isinstance(segmentation, dict):
        runs = {"size": shape, **segmentation}
        runs = runs if isinstance(runs["counts"], str) else coco.frPyObjects(runs, *shape)
    elif polygons := [each for each in segmentation if len(each) >= 6]:
        runs = coco.merge(coco.frPyObjects(polygons, *shape))
    else:
        return np.zeros(shape, bool)
    return np.asarray(coco.decode(runs), bool)


def annotation(mask: Bools, category: int = 1, **fields: Any) -> dict[str, Any]:
    """Describe a mask by the lengths of its runs, which keep its holes, as polygons would not."""
    from pycocotools import mask as coco

    runs = coco.encode(np.asfortranarray(mask, np.uint8))
    return {
        "category_id": category,
        "segmentation": {"size": runs["size"], "counts": runs["counts"].decode()},
        "area": int(coco.area(runs)),
        "bbox": coco.toBbox(runs).tolist(),
        "iscrowd": 0,
        **fields,
    }


def encode_coco(
    name: str,
    shape: tuple[int, int],
    annotations: Iterable[Mapping[str, Any]],
    categories: Mapping[int, str],
) -> bytes:
    """Return the file of one picture."""
    contents = {
        "info": {},  # some versions of pycocotools need it
        "images": [{"id": 1, "file_name": name, "height": shape[0], "width": shape[1]}],
        "categories": [{"id": number, "name": each} for number, each in categories.items()],
        "annotations": [{"id": k, "image_id": 1, **each} for k, each in enumerate(annotations, 1)],
    }
    return json.dumps(contents).encode()
