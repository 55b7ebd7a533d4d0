"""A folder of pictures, their marks in another, and what follows from those."""

import hashlib
import json
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from saltree._internal.files import PathLike
from saltree._internal.types import Array, Ints
from saltree.annotator.objects import by_object, object_mask, objects_like, packed, unpacked
from saltree.datasets import Annotations
from saltree.datasets.find import Files, find_inputs
from saltree.errors import DatasetError, OptionError
from saltree.graph import Hierarchy
from saltree.image import Picture
from saltree.interactive.mark_file import MarkFile, PlainMark, read_contents
from saltree.io.sources import is_graph_file, read_source
from saltree.models.saliency import checked_options, scored_graph

_MOST_EXAMPLES = 5


class MarkedFolder:
    """Its state is in the files of marks. In memory it has only the latest picture and graphs."""

    def __init__(
        self, pictures: Files, classes: Iterable[str], marks: PathLike, options: Mapping[str, Any]
    ) -> None:
        is_list = isinstance(classes, Iterable) and not isinstance(classes, str | set | Mapping)
        self.classes = list(classes) if is_list else []
        are_names = all(isinstance(name, str) and name for name in self.classes)
        if not (are_names and 0 < len(self.classes) == len(set(self.classes))):
            raise OptionError(f"classes is a list of different names; got {classes!r:.60}")
        self._options, self._marks = checked_options(options), Path(marks).absolute()
        self.paths = {name: path.absolute() for path, name in find_inputs(pictures).names.items()}
        self._marks.mkdir(parents=True, exist_ok=True)
        self._read = lru_cache(1)(read_source)
        self.graph = lru_cache(_MOST_EXAMPLES + 1)(self._build)

    def forget(self) -> None:
        self._read.cache_clear()
        self.graph.cache_clear()

    def guide(self, name: str) -> Picture | None:
        source = self._read(self.paths[name])
        return source if isinstance(source, Picture) else None

    def _build(self, name: str) -> Hierarchy:
        return scored_graph(self._read(self.paths[name]), **self._options)

    def _path(self, name: str) -> Path:
        if name not in self.paths:
            first = next(iter(self.paths))
            raise OptionError(f"there is no picture {name!r}; their names are like {first!r}")
        return self._marks / f"{name}.marks.json"

    def file(self, name: str) -> MarkFile:
        return MarkFile(self._path(name), Path(name).name, self.graph(name).image_shape)

    def labelled(self) -> list[str]:
        return [name for name in self.paths if self._path(name).exists()]

    def latest(self) -> list[str]:
        """Return the labelled pictures, the last one that was changed first."""
        return sorted(self.labelled(), key=lambda name: -self._path(name).stat().st_mtime_ns)

    def answered(self, name: str) -> dict[str, Any]:
        """Return the contents of a picture's file, with the "masks" of its objects.

        These are saved beside the marks. So a mask stays as it was seen, whatever model runs later.
        """
        contents = read_contents(self._path(name)) or self.file(name).read()
        names = (mark.get(key) for mark in contents["marks"] for key in ("object", "class"))
        if not all(isinstance(each, str) for each in names):
            raise DatasetError(f"{self._path(name)} has marks without an object and a class")
        objects, known = by_object(contents["marks"]), contents.get("masks", {})
        keys = {each: _digest(marks) for each, marks in objects.items()}
        if missing := {key: objects[each] for each, key in keys.items() if key not in known}:
            file, picture = self.file(name), (self.graph(name), self.guide(name))
            known |= {key: packed(object_mask(*picture, marks)) for key, marks in missing.items()}
            with file.changing() as saved:
                used = set(map(_digest, by_object(saved["marks"]).values()))
                masks = saved.get("masks", {}) | known
                saved["masks"] = {key: runs for key, runs in masks.items() if key in used}
        return contents | {"masks": {each: known[key] for each, key in keys.items()}}

    def annotations(self, name: str) -> Annotations:
        contents, path = self.answered(name), self.paths[name]
        classes = [marks[-1]["class"] for marks in by_object(contents["marks"]).values()]
        if unknown := sorted(set(classes) - set(self.classes)):
            raise OptionError(f"{name!r} has objects of {unknown}, which classes does not list")
        image = instances(contents)
        seen = np.flatnonzero(np.bincount(image.ravel())[1:])
        return Annotations.of_masks(
            name if is_graph_file(path) else name + path.suffix,
            image.shape,
            (image == k + 1 for k in seen),
            [self.classes.index(classes[k]) + 1 for k in seen],
            dict(enumerate(self.classes, 1)),
        )

    def fill(self, name: str) -> list[PlainMark]:
        """Return a class and a mask for each new object that is like those labelled last."""
        names = [each for each in self.latest() if each != name][:_MOST_EXAMPLES]
        if not names:
            raise OptionError("there is nothing to fill in from; label another picture first")
        h, taken = self.graph(name), instances(self.answered(name)) > 0
        examples = [(self.graph(each), self.annotations(each).labels().values) for each in names]
        found = objects_like(h, examples, taken)
        return [{"class": self.classes[number - 1], "mask": packed(mask)} for number, mask in found]


def instances(answered: dict[str, Any], sample: Callable[[Array], Array] = np.asarray) -> Ints:
    """Number the objects from 1 on a ground of 0. A smaller one hides a larger one."""
    image = sample(np.zeros(answered["shape"], np.uint16))
    masks = map(unpacked, answered["masks"].values())
    areas = np.full(len(answered["masks"]) + 1, np.inf)
    for number, mask in enumerate(masks, 1):
        areas[number], inside = np.count_nonzero(mask), sample(mask)
        image[inside] = np.where(areas[image[inside]] < areas[number], image[inside], number)
    return image


def _digest(marks: list[PlainMark]) -> str:
    """Name all that an object's mask depends on, which its class does not."""
    text = json.dumps([mark | {"class": None} for mark in marks], sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()[:16]
