"""The tables of a comparison."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from saltree._internal.tables import to_csv, to_markdown, to_text
from saltree._internal.types import Floats
from saltree.metrics.evaluation import TITLES

#: The suffix of each format's file.
FORMATS = {"text": ".txt", "json": ".json", "csv": ".csv", "markdown": ".md"}


def summary_table(data: Mapping[str, Any], format: str) -> str:
    """Format the result of `Comparison.to_dict`."""
    scores, differences = data["scores"], data["differences"]
    first = scores[data["baseline"]]
    if format == "json":
        alone = {"images": data["images"]} | first
        return json.dumps(data if differences else alone, indent=2) + "\n"
    if format == "csv":
        return to_csv([_csv_row(data, method) for method in scores])
    header = [f"{data['images']} images", *scores]
    tables = [[header, *([TITLES[k], *(f"{s[k]:.4f}" for s in scores.values())] for k in first)]]
    for method, own in differences.items():
        header = [f"{method} minus {data['baseline']}", "difference", "95% interval", "verdict"]
        tables.append([header, *(_difference_line(key, **each) for key, each in own.items())])
    return "\n".join(map(to_text if format == "text" else to_markdown, tables))


def _difference_line(key: str, value: float, low: float, high: float, verdict: str) -> list[str]:
    return [TITLES[key], f"{value:+.4f}", f"{low:+.4f} to {high:+.4f}", verdict]


def _csv_row(data: Mapping[str, Any], method: str) -> dict[str, Any]:
    row: dict[str, Any] = {"method": method, "images": data["images"], **data["scores"][method]}
    for key, each in data["differences"].get(method, {}).items():
        row |= {f"{key}_difference": each["value"]}
        row |= {f"{key}_{end}": each[end] for end in ("low", "high")}
    return row


def per_image_table(images: Sequence[str], scores: Mapping[str, Mapping[str, Floats]]) -> str:
    return to_csv(
        [
            {"image": image, "method": method} | {key: float(v[k]) for key, v in own.items()}
            for k, image in enumerate(images)
            for method, own in scores.items()
        ]
    )
