"""Several methods' scores on the same images, whether they differ, and their tables."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from saltree._internal.numerics import one_thread
from saltree._internal.options import check_choice, check_count, check_share
from saltree._internal.tables import Bold, latex_text, to_csv, to_latex, to_markdown, to_text
from saltree._internal.types import Floats
from saltree.metrics.evaluation import LOWER_IS_BETTER, TITLES, Evaluation, evaluation_of, summarize

#: The suffix of each format's file.
FORMATS = {"text": ".txt", "json": ".json", "csv": ".csv", "markdown": ".md", "latex": ".tex"}

# With fewer images, resampling them says too little about other images.
_LEAST_IMAGES = 10
_RESAMPLES_PER_BLOCK = 250


@dataclass(frozen=True)
class Difference:
    """A method's score minus the baseline's, with the ends of its confidence interval.

    Parameters
    ----------
    value : float
        The difference on the whole data set.
    low, high : float
        The ends of its interval.
    verdict : {"better", "worse", "unclear"}
        It is unclear if the interval holds 0, or if there are fewer than ten images.

    Examples
    --------
    >>> print(Difference(0.02, 0.01, 0.03, "better"))
    +0.0200 (+0.0100 to +0.0300), better
    """

    value: float
    low: float
    high: float
    verdict: str

    def __str__(self) -> str:
        return f"{self.value:+.4f} ({self.low:+.4f} to {self.high:+.4f}), {self.verdict}"


class Comparison:
    """The result of `saltree.compare`. Printing it gives its table.

    Parameters
    ----------
    images : sequence of str
        The name of each image.
    rows : mapping of str to array
        For each method, a row of curves and scores for each image.
    metrics : sequence of str, optional
        The keys of the scores that the tables show, in order. By default all.

    Attributes
    ----------
    images : list of str
        The path of each mask, without folder and suffix.
    methods : list of str
        The first is the baseline.

    Examples
    --------
    >>> import pathlib, tempfile, saltree
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     saltree.write_png(pathlib.Path(folder, "a.png"), np.eye(4))
    ...     comparison = saltree.compare(None, folder, {"perfect": folder}, progress=False)
    >>> comparison.summary("perfect")["mae"]
    0.0
    """

    def __init__(
        self, images: Sequence[str], rows: Mapping[str, Floats], metrics: Sequence[str] = ()
    ) -> None:
        self.images, self.methods = list(images), list(rows)
        self._rows, self._metrics = dict(rows), metrics

    def _shown(self, scores: Mapping[str, Any]) -> dict[str, Any]:
        return {key: scores[key] for key in self._metrics or scores}

    def _of(self, method: str) -> Floats:
        check_choice("method", str(method), self._rows)  # a sweep may name its methods by numbers
        return self._rows[str(method)]

    def summary(self, method: str) -> dict[str, float]:
        """Return a method's scores on the data set, as `Evaluation.summary` defines them.

        Parameters
        ----------
        method : str
            One of `methods`.

        Returns
        -------
        dict of str to float
            Each score by its key in `TITLES`.

        Raises
        ------
        OptionError
            If there is no such method.
        """
        return {key: float(v) for key, v in summarize(self._of(method).mean(axis=0)).items()}

    def evaluation(self, method: str) -> Evaluation:
        """Return a method's `Evaluation`, which has its curves.

        Parameters
        ----------
        method : str
            One of `methods`.

        Returns
        -------
        Evaluation
            With all images added.

        Raises
        ------
        OptionError
            If there is no such method.
        """
        return evaluation_of(self._of(method))

    def per_image(self, method: str) -> dict[str, Floats]:
        """Return each score for each of `images`. A maximum is at the image's own threshold.

        Parameters
        ----------
        method : str
            One of `methods`.

        Returns
        -------
        dict of str to array
            For each key, a score for each image.

        Raises
        ------
        OptionError
            If there is no such method.
        """
        return summarize(self._of(method))

    def worst(self, method: str, n: int = 8, by: str = "s_measure") -> list[str]:
        """Return the `n` images on which a method does worst, the worst first.

        Parameters
        ----------
        method : str
            One of `methods`.
        n : int
            How many to return.
        by : str
            The key of the score that ranks them.

        Returns
        -------
        list of str
            Names from `images`.

        Raises
        ------
        OptionError
            If there is no such method or score.
        """
        check_count("n", n)
        scores = self.per_image(method)
        check_choice("by", by, scores)
        order = np.argsort(-scores[by] if by in LOWER_IS_BETTER else scores[by], kind="stable")
        return [self.images[k] for k in order[:n]]

    def difference(
        self,
        method: str,
        baseline: str | None = None,
        *,
        confidence: float = 0.95,
        n_resamples: int = 2000,
        seed: int = 0,
    ) -> dict[str, Difference]:
        """Return each score's difference from the baseline's, with a paired bootstrap interval.

        Images are drawn with replacement, the same for both methods, and each score is computed
        anew, its best threshold included. The interval lies between percentiles of the results.

        Parameters
        ----------
        method : str
            One of `methods`.
        baseline : str, optional
            The method to subtract. The default is the first.
        confidence : float
            The share of the resampled differences that the interval holds.
        n_resamples : int
            How often the images are drawn.
        seed : int
            The seed of the draws.

        Returns
        -------
        dict of str to Difference
            Each difference by its score's key.

        Raises
        ------
        OptionError
            If there is no such method, or an option is out of range.

        References
        ----------
        Efron and Tibshirani (1993), An introduction to the bootstrap.
        """
        check_share("confidence", confidence)
        check_count("n_resamples", n_resamples)
        baseline = self.methods[0] if baseline is None else baseline
        own, other = self.summary(method), self.summary(baseline)
        n, generator = len(self.images), np.random.default_rng(seed)
        blocks = []
        for start in range(0, n_resamples, _RESAMPLES_PER_BLOCK):
            size = min(_RESAMPLES_PER_BLOCK, n_resamples - start)
            weights = generator.multinomial(n, np.full(n, 1 / n), size) / n
            with one_thread("numpy"):
                a, b = (summarize(weights @ self._of(each)) for each in (method, baseline))
            blocks.append([a[key] - b[key] for key in own])
        ends = np.quantile(np.hstack(blocks), [0.5 - confidence / 2, 0.5 + confidence / 2], axis=1)
        return {
            key: Difference(own[key] - other[key], low, high, self._verdict(key, low, high))
            for key, (low, high) in zip(own, ends.T.tolist(), strict=True)
        }

    def _verdict(self, key: str, low: float, high: float) -> str:
        if low <= 0 <= high or len(self.images) < _LEAST_IMAGES:
            return "unclear"
        return "better" if (high < 0) == (key in LOWER_IS_BETTER) else "worse"

    def to_dict(self) -> dict[str, Any]:
        """Return the scores, and the 95% intervals of the differences from the first method.

        Returns
        -------
        dict
            It has ``images``, ``scores`` by method, ``baseline``, and ``differences`` by
            method and score. All values can be written as JSON.
        """
        return {
            "images": len(self.images),
            "scores": {method: self._shown(self.summary(method)) for method in self.methods},
            "baseline": self.methods[0],
            "differences": {
                method: self._shown({k: vars(each) for k, each in self.difference(method).items()})
                for method in self.methods[1:]
            },
        }

    def table(self, format: str = "text") -> str:
        """Return the scores and differences as "text", "json", "csv", "markdown" or "latex".

        The JSON is that of `to_dict`, but of one method it has only ``images`` and the scores.

        Parameters
        ----------
        format : {"text", "json", "csv", "markdown", "latex"}
            The form of the table.

        Returns
        -------
        str
            The table, with a final line break.

        Raises
        ------
        OptionError
            If the format is unknown.
        """
        check_choice("format", format, FORMATS)
        return summary_table(self.to_dict(), format)

    def per_image_table(self) -> str:
        """Return CSV with a row for each image and method.

        Returns
        -------
        str
            The columns are ``image``, ``method`` and each score's key.
        """
        scores = {method: self._shown(self.per_image(method)) for method in self.methods}
        return to_csv(
            [
                {"image": image, "method": method} | {key: float(v[k]) for key, v in own.items()}
                for k, image in enumerate(self.images)
                for method, own in scores.items()
            ]
        )

    def __repr__(self) -> str:
        return self.table().rstrip()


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
    return [TITLES[key], *(with_best_in_bold(key, cells) if bold else cells)]


def with_best_in_bold(key: str, cells: list[str]) -> list[str]:
    """Compare the methods' scores as they are printed, so that all which look the best are bold."""
    best = (min if key in LOWER_IS_BETTER else max)(cells, key=float)
    return [Bold(cell) if cell == best and len(cells) > 1 else cell for cell in cells]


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
