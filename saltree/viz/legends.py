"""Legends of names that users have chosen."""

from collections.abc import Sequence
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes


def add_legend(ax: Axes, lines: Sequence[Artist], names: Sequence[str], **style: Any) -> None:
    """Show names as they are. Matplotlib reads $ as math, and before 3.10 drops a name like _a."""
    legend = ax.legend(lines, [""] * len(lines), **style)
    for text, name in zip(legend.get_texts(), names, strict=True):
        text.set(text=name, parse_math=False)
