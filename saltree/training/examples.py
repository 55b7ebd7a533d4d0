"""What a model is trained on: pictures or saved graphs with their masks, and those held out."""

import math
import os
from pathlib import Path
from typing import NamedTuple, TypeVar

from saltree._internal.options import check_count, check_share
from saltree._internal.types import Floats
from saltree.errors import DatasetError, OptionError
from saltree.graph import Regions
from saltree.graph.operations.truth import OBJECT_SHARE, stored_shares, true_shares
from saltree.image.masks import Mask, MaskReader, MaskValues
from saltree.image.masks.mask import sample
from saltree.io.layer_folders import LayerFolders, source_readers
from saltree.io.pairing import Files, find_inputs, mask_reader, pair_with_masks
from saltree.io.sources import SourceReader, is_graph_file

T = TypeVar("T")


class Example(NamedTuple):
    """A picture or saved graph, its mask if it needs one, and the reader of each."""

    image: Path
    mask: Path | None
    reader: MaskReader
    read: SourceReader

    def read_mask(self) -> Mask | None:
        return None if self.mask is None else self.reader(self.mask)

    def __str__(self) -> str:
        return str(self.image)


def shares(regions: Regions, mask: Mask | None) -> tuple[Floats, Floats]:
    """Return each region's object share and counted share, from the mask or a saved graph."""
    if mask is None and OBJECT_SHARE not in regions.data[0]:
        raise DatasetError(f"it was saved without {OBJECT_SHARE}, so it needs the folder of masks")
    return stored_shares(regions) if mask is None else true_shares(regions, mask)


def find_examples(
    images: Files,
    masks: Files | None,
    max_images: int | None,
    object_values: MaskValues = None,
    ignore_values: MaskValues = None,
    layers: LayerFolders | None = None,
    transparency: bool | None = None,
) -> list[Example]:
    images = images if isinstance(images, str | os.PathLike) else list(images)  # it is read twice
    readers = source_readers(find_inputs(images).names, layers, transparency)
    if masks is not None:
        masks = masks if isinstance(masks, str | os.PathLike) else list(masks)  # it is read twice
        pairs = pair_with_masks(images, masks)
        reader = mask_reader(masks, object_values, ignore_values)
        examples = [Example(*pair, reader, readers[pair.image]) for pair in pairs]
    else:
        if object_values is not None or ignore_values is not None:
            raise OptionError("object_values= and ignore_values= need the folder of masks")
        examples = [Example(path, None, MaskReader(), read) for path, read in readers.items()]
        if not all(is_graph_file(example.image) for example in examples):
            raise DatasetError("pictures need their masks; only saved graphs can do without")
    if max_images is None:
        return examples
    check_count("max_images", max_images)
    return sample(examples, max_images)


def hold_out(
    examples: list[Example], share: float | None, usual: float
) -> tuple[list[Example], list[Example]]:
    """Set examples aside for validation, which scores pixels and so needs masks."""
    has_masks = examples[0].mask is not None
    if share and not has_masks:
        raise OptionError("validation needs the folder of masks")
    if share is None:
        share = usual if has_masks else 0
    return split(examples, share)


def split(items: list[T], share: float) -> tuple[list[T], list[T]]:
    """Hold out a share of the items, evenly spread, and leave at least one."""
    check_share("validation", share)
    count = min(math.ceil(share * len(items)), len(items) - 1)
    held = {(2 * k + 1) * len(items) // (2 * count) for k in range(count)}
    return [each for k, each in enumerate(items) if k not in held], [items[k] for k in sorted(held)]
