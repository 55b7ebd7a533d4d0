"""What a model is trained on: pictures or saved graphs, their masks, and the builder of both."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, Self, TypeVar

from saltree._files import PathLike
from saltree._options import check_count, check_share
from saltree.batch.files import PICTURES_AND_GRAPHS, by_name, pair_with_masks
from saltree.errors import DatasetError, OptionError
from saltree.graph import Hierarchy
from saltree.graph.schema import BUILDER
from saltree.io import load
from saltree.models.recipe import Step, builder_with, is_graph_file

T = TypeVar("T")


class Example(NamedTuple):
    """A picture or saved graph. A graph that has ``object_share`` needs no mask."""

    image: Path
    mask: Path | None

    def __str__(self) -> str:
        return str(self.image)


def find_examples(
    images: PathLike, masks: PathLike | None, max_images: int | None
) -> list[Example]:
    if masks is not None:
        examples = [Example(*pair) for pair in pair_with_masks(images, masks)]
    else:
        examples = [Example(path, None) for path in by_name(images, PICTURES_AND_GRAPHS).values()]
        if not all(is_graph_file(example.image) for example in examples):
            raise DatasetError(f"the pictures in {images} need a folder of masks")
    if max_images is None:
        return examples
    check_count("max_images", max_images)
    count = min(max_images, len(examples))
    return [examples[k * len(examples) // count] for k in range(count)]


def hold_out(
    examples: list[Example], share: float | None, usual: float
) -> tuple[list[Example], list[Example]]:
    """Set examples aside for validation, which scores pixels and so needs masks."""
    has_masks = examples[0].mask is not None
    if share and not has_masks:
        raise OptionError("validation needs the folder of masks")
    return split(examples, usual * has_masks if share is None else share)


def split(items: list[T], share: float) -> tuple[list[T], list[T]]:
    """Hold out a share of the items, evenly spread, and leave at least one."""
    check_share("validation", share)
    count = min(math.ceil(share * len(items)), len(items) - 1)
    held = {(2 * k + 1) * len(items) // (2 * count) for k in range(count)}
    return [each for k, each in enumerate(items) if k not in held], [items[k] for k in sorted(held)]


@dataclass(frozen=True)
class Building:
    """The builder of the training graphs, which the model will use for pictures.

    Attributes
    ----------
    record : mapping or None
        What all saved graphs must say of their builder.
    """

    hierarchy: str | Step
    options: Mapping[str, Any]
    record: Mapping[str, Any] | None = None

    def __post_init__(self) -> None:
        builder_with(self.hierarchy, self.options)

    @property
    def build(self) -> partial[Hierarchy]:
        return builder_with(self.hierarchy, self.options)

    @classmethod
    def choose(
        cls,
        examples: list[Example],
        hierarchy: str | Step | None,
        options: Mapping[str, Any],
        usual: Mapping[str, Mapping[str, Any]],
    ) -> Self:
        """Take the saved graphs' builder, or else the one given, or else the first of `usual`.

        `usual` also has the options that a builder gets unless they are given.
        """
        saved = next((each.image for each in examples if is_graph_file(each.image)), None)
        record = None if saved is None else load(saved).graph.get(BUILDER)
        if record is not None:
            given = dict(options) | ({} if hierarchy is None else {"hierarchy": hierarchy})
            for name, value in given.items():
                if record.get(name) != value:
                    raise OptionError(f"{saved} is already built, and not with {name}={value!r}")
            own = {name: value for name, value in record.items() if name != "hierarchy"}
            return cls(record["hierarchy"], own, record)
        if saved is not None and hierarchy is None:
            raise OptionError(
                f"{saved} does not say how it was built; name the hierarchy that the model "
                "should build for pictures"
            )
        chosen = next(iter(usual)) if hierarchy is None else hierarchy
        return cls(chosen, {**usual.get(str(chosen), {}), **options})

    def check(self, h: Hierarchy) -> Hierarchy:
        if self.record is not None and h.graph.get(BUILDER) != self.record:
            raise DatasetError(
                f"it was built with {h.graph.get(BUILDER)}, and the first graph with {self.record}"
            )
        return h
