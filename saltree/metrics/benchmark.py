"""The same methods on several data sets, and the table that papers print of them."""

import json
from collections.abc import Iterator, Mapping, Sequence

from saltree._internal.options import check_choice
from saltree._internal.tables import latex_text, to_csv, to_latex, to_markdown, to_text
from saltree.metrics.comparison import FORMATS, Comparison, with_best_in_bold
from saltree.metrics.evaluation import LOWER_IS_BETTER, TITLES

# The last one is there only if the maps were scored by segments.
_USUAL = ("max_f", "s_measure", "max_e", "mae", "segment_f_of_mean_pr")


class Benchmark(Mapping[str, Comparison]):
    """A `Comparison` by the name of each data set. Printing it gives its table.

    `saltree.compare` returns one for named data sets.

    Parameters
    ----------
    comparisons : mapping of str to Comparison
        All of the same methods.
    metrics : sequence of str, optional
        The keys of each data set's columns. By default max F, S, max E and MAE.

    Attributes
    ----------
    methods : list of str
        The rows of the table.

    Examples
    --------
    >>> import pathlib, tempfile, numpy as np, saltree
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     saltree.write_png(pathlib.Path(folder, "lines", "a.png"), np.eye(4))
    ...     data = {"lines": saltree.Dataset(None, pathlib.Path(folder, "lines"))}
    ...     saltree.compare(data, methods={"perfect": folder}, metrics=["max_f", "mae"])
             lines
             max F    MAE
    perfect  1.000  0.000
    """

    def __init__(self, comparisons: Mapping[str, Comparison], metrics: Sequence[str] = ()) -> None:
        self._comparisons, first = dict(comparisons), next(iter(comparisons.values()))
        self.methods = first.methods
        self._metrics = metrics or [key for key in _USUAL if key in first.summary(self.methods[0])]

    def __getitem__(self, dataset: str) -> Comparison:
        return self._comparisons[dataset]

    def __iter__(self) -> Iterator[str]:
        return iter(self._comparisons)

    def __len__(self) -> int:
        return len(self._comparisons)

    def __repr__(self) -> str:
        return self.table().rstrip()

    def table(self, format: str = "text") -> str:
        """Return a row for each method, with a group of columns for each data set.

        Scores have three decimals, and all that print as the best of their column are bold, or in
        text have a star. CSV has the numbers in full. JSON has each data set's
        `Comparison.to_dict`. LaTeX needs the package booktabs.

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
        if format == "json":
            return json.dumps({name: self[name].to_dict() for name in self}, indent=2) + "\n"
        columns = [(name, key) for name in self for key in self._metrics]
        scores = {name: list(map(self[name].summary, self.methods)) for name in self}
        if format == "csv":
            return to_csv(
                [
                    {"method": method}
                    | {f"{name} {key}": scores[name][k][key] for name, key in columns}
                    for k, method in enumerate(self.methods)
                ]
            )
        cells = [
            with_best_in_bold(key, [f"{own[key]:.3f}" for own in scores[name]])
            for name, key in columns
        ]
        if format == "latex":
            arrows = {key: "down" if key in LOWER_IS_BETTER else "up" for key in self._metrics}
            header = ["Method", *(rf"{TITLES[key]} $\{arrows[key]}arrow$" for _, key in columns)]
            body = zip(map(latex_text, self.methods), *cells, strict=True)
            return to_latex([header, *body], list(map(latex_text, self)))
        groups = ["", *(name if key == self._metrics[0] else "" for name, key in columns)]
        header = ["", *(TITLES[key] for _, key in columns)]
        write = to_text if format == "text" else to_markdown
        return write([groups, header, *zip(self.methods, *cells, strict=True)])
