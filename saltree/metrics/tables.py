"""The tables of a comparison."""

import json
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from saltree._internal.tables import latex_text, to_csv, to_latex, to_markdown, to_text
from saltree._internal.types import Floats
from saltree.metrics.evaluation import LOWER_IS_BETTER, TITLES

#: The suffix of each format's file.
FORMATS = {"text": ".txt", "json": ".json", "csv": ".csv", "markdown": ".md", "latex": ".tex"}


def summary_table(data: Mapping[str, Any], format: str) -> str:
    """Format the result of `Comparison.to_dict`."""
    scores, differences = data["scores"], data["differences"]
    first = scores[data["baseline"]]
    if format == "json":
        alone = {"images": data["images"]} | first
        return json.dumps(data if differences else alone, indent=2) + "\n"
    if format == "csv":
        return to_csv([_csv_row(data, method) for method in scores])
    is_latex = format == "latex"
    text, number = (latex_text, "${}$".format) if is_latex else (str, str)
    header = [f"{data['images']} images", *map(text, scores)]
    tables = [[header, *(_score_line(key, scores, bold=is_latex) for key in first)]]
    for method, own in differences.items():
        header = [f"{method} minus {data['baseline']}", "difference", "95% interval", "verdict"]
        lines = (_difference_line(key, number, **each) for key, each in own.items())
        tables.append([list(map(text, header)), *lines])
    write = {"text": to_text, "markdown": to_markdown, "latex": to_latex}[format]
    return ("\n\\bigskip\n" if is_latex else "\n").join(map(write, tables))


def _score_line(key: str, scores: Mapping[str, Any], *, bold: bool) -> list[str]:
    cells = [f"{own[key]:.4f}" for own in scores.values()]
    if bold and len(cells) > 1:
        best = (min if key in LOWER_IS_BETTER else max)(cells, key=float)
        cells = [rf"\textbf{{{cell}}}" if cell == best else cell for cell in cells]
    return [TITLES[key], *cells]


def _difference_line(
    key: str, number: Callable[[str], str], value: float, low: float, high: float, verdict: str
) -> list[str]:
    difference, start, end = (number(f"{each:+.4f}") for each in (value, low, high))
    return [TITLES[key], difference, f"{start} to {end}", verdict]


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
