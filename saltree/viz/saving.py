"""Figures as files."""

from __future__ import annotations

import io
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from saltree._internal.files import PathLike, write_file
from saltree._internal.kinds import FIGURE_MARK
from saltree._internal.options import check_choice

# Matplotlib leaves these formats unsigned, and a figure must be told from a photo.
_SIGNATURES: dict[str, dict[str, Any]] = {
    **{format: {"comment": FIGURE_MARK} for format in ("jpg", "jpeg", "gif")},
    **{format: {"software": FIGURE_MARK} for format in ("tif", "tiff")},
    **{format: {"xmp": f"<tool>{FIGURE_MARK}</tool>".encode()} for format in ("webp", "avif")},
}


def save_figure(figure: Figure, path: PathLike, *, overwrite: bool = False) -> None:
    """Write a figure atomically, in the format that the file's suffix names.

    Parameters
    ----------
    figure : matplotlib.figure.Figure
        The figure to write.
    path : path
        It ends in .png, .pdf, .svg or another of Matplotlib's formats. It may hold a figure.
    overwrite : bool
        Also replace a file of another kind.

    Raises
    ------
    OptionError
        If the suffix names no format.
    DatasetError
        If a file that is no figure would be replaced.

    Examples
    --------
    >>> import tempfile, matplotlib.figure, saltree
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     saltree.viz.save_figure(matplotlib.figure.Figure(), f"{folder}/empty.svg")
    """
    suffix = Path(path).suffix.lstrip(".").lower()
    check_choice("a figure's suffix", suffix, figure.canvas.get_supported_filetypes())
    write_file(path, encode_figure(figure, suffix), overwrite=overwrite)


def encode_figure(figure: Figure, format: str) -> bytes:
    stream = io.BytesIO()
    signed: Any = {"pil_kwargs": dict(_SIGNATURES[format])} if format in _SIGNATURES else {}
    undated: Any = {"metadata": {"CreationDate": None}} if format == "pdf" else {}
    figure.savefig(stream, format=format, **signed, **undated)
    return stream.getvalue()
