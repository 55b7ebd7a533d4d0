"""Which pictures the network learns from, and which are held out."""

from pathlib import Path
from typing import NamedTuple

from saltree.datasets.dataset import Dataset, Example

_HELD_OUT_SHARE = 0.05
#: One picture in so many is kept from the network, for what is fitted on top of it.
_KEPT_EVERY = 20


class Parts(NamedTuple):
    network: list[Example]
    second_stage: Dataset
    held_out: Dataset


def split_masks(examples: Dataset) -> Parts:
    """Split DUTS-TR as all shipped weights have: into 9,523, 502 and 528 pictures."""
    fitting, held_out = examples.split(_HELD_OUT_SHARE)
    network = [each for k, each in enumerate(fitting) if k % _KEPT_EVERY]
    return Parts(network, fitting[::_KEPT_EVERY], held_out)


def split_coco(images: Path) -> tuple[list[Path], list[Path]]:
    """Hold out every ninth picture, from the fifth on."""
    pictures = pictures_in(images)
    return [each for k, each in enumerate(pictures) if k % 9 != 4], pictures[4::9]


def split_bsds(data: Path) -> tuple[list[Path], list[Path]]:
    """Hold out the first and third of every five pictures of BSDS500's val split."""
    train, val = (pictures_in(data / "images" / name) for name in ("train", "val"))
    held_out = sorted(val[::5] + val[2::5])
    return train + [each for each in val if each not in held_out], held_out


def pictures_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if path.suffix in (".jpg", ".png"))
