"""What the trainers share: their data, its truth on the nodes, and the part that is held out."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from saltree._internal.types import Floats
from saltree.datasets import Dataset, Example
from saltree.datasets.dataset import OPTIONS, as_dataset
from saltree.datasets.find import Files
from saltree.errors import DatasetError, OptionError
from saltree.graph import Regions
from saltree.graph.operations.truth import stored_shares, true_shares
from saltree.graph.schema import OBJECT_SHARE
from saltree.image import to_bytes
from saltree.image.masks import Mask
from saltree.io.sources import is_graph_file
from saltree.metrics import Evaluation, MapScores, score_map
from saltree.models import Model, saliency
from saltree.parallel import Workers


def training_data(
    images: Dataset | Files, masks: Files | None, options: Mapping[str, Any]
) -> tuple[Dataset, dict[str, Any]]:
    """Return the data set that a trainer's arguments name, and the options that are left."""
    data, others = as_dataset(images, masks, options)
    if data[0].image is None:
        raise OptionError("training needs the pictures: pass images=")
    if not all(each.mask or is_graph_file(each.image) for each in data):
        raise DatasetError("pictures need their masks; only saved graphs can do without")
    return data, others


def only_data(images: Dataset | Files, masks: Files | None, options: Mapping[str, Any]) -> Dataset:
    """Like `training_data`, for a trainer that has no further options."""
    if unknown := options.keys() - OPTIONS:
        raise OptionError(f"unknown option {min(unknown)}; a Dataset has {', '.join(OPTIONS)}")
    return training_data(images, masks, options)[0]


def shares(regions: Regions, mask: Mask | None) -> tuple[Floats, Floats]:
    """Return each region's object share and counted share, from the mask or a saved graph."""
    if mask is None and OBJECT_SHARE not in regions.data[0]:
        raise DatasetError(f"it was saved without {OBJECT_SHARE}, so it needs the folder of masks")
    return stored_shares(regions) if mask is None else true_shares(regions, mask)


def hold_out(data: Dataset, share: float | None, usual: float) -> tuple[Dataset, Dataset]:
    """Set examples aside for validation, which scores pixels and so needs masks."""
    has_masks = data[0].mask is not None
    if share and not has_masks:
        raise OptionError("validation needs the folder of masks")
    return data.split(usual * has_masks if share is None else share)


def validated(model: Model, n_fitted: int, seed: int, held_out: Dataset, workers: Workers) -> Model:
    """Return the model with its record of training, which has its scores on those held out."""
    record: dict[str, Any] = {"images": n_fitted, "seed": int(seed)}
    evaluation = Evaluation()
    for scores in workers.map_all(partial(_score, model), held_out) if held_out else ():
        if scores is not None:
            evaluation.add_scores(scores)
    if evaluation:
        summary = {key: round(value, 4) for key, value in evaluation.summary().items()}
        record["validation"] = {"images": len(evaluation)} | summary
    return replace(model, training=record)


def _score(model: Model, example: Example) -> MapScores | None:
    mask = example.read_mask()
    if mask.counted is not None and not mask.counted.any():
        return None
    return score_map(to_bytes(saliency(example.read_image(), model)), mask)
