"""Scoring a finished model on the images held out."""

from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from saltree.image import to_bytes
from saltree.metrics import Evaluation, MapScores, score_map
from saltree.models import Model, saliency
from saltree.parallel import Workers
from saltree.training.examples import Example

AnyModel = TypeVar("AnyModel", bound=Model)


def validated(
    model: AnyModel, n_fitted: int, seed: int, held_out: list[Example], workers: Workers
) -> AnyModel:
    """Return the model with its record of training."""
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
    assert example.mask is not None
    mask = example.reader(example.mask)
    if mask.counted is not None and not mask.counted.any():
        return None
    return score_map(to_bytes(saliency(example.read(example.image), model)), mask)
