"""The folder in which a run of training keeps its views and its checkpoint."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Self

from saltree._internal.files import PathLike, write_atomically
from saltree._internal.messages import missing_extra
from saltree.backbones.network import Backbone, describe_backbone, feature_grid
from saltree.errors import BackboneError, DatasetError, OptionError
from saltree.parallel import Workers
from saltree.training.decoder.cache import Cache, View
from saltree.training.decoder.sources import SalientMask, Source, find_instances, find_segmentations

#: How many views are made of a picture with instances or segmentations, which are scarce.
_N_VIEWS = 5


@dataclass(frozen=True)
class Workspace:
    """The views of each kind of labels, and those held out, with a backbone's features."""

    cache: Cache
    #: What a decoder's file says of that backbone.
    backbone: dict[str, Any]
    sources: Mapping[str, Sequence[Source]]
    held_out: Sequence[View]

    @classmethod
    def fill(
        cls,
        folder: Path,
        fitting: Sequence[SalientMask],
        held_out: Sequence[SalientMask],
        instances: tuple[PathLike, PathLike] | None,
        segmentations: tuple[PathLike, PathLike] | None,
        backbone: Backbone,
        seed: int,
        workers: Workers,
    ) -> Self:
        """Make the views that the folder lacks."""
        sources: dict[str, Sequence[Source]] = {"masks": fitting}
        if instances is not None:
            sources["instances"] = find_instances(*_two_paths("instances", instances))
        if segmentations is not None:
            paths = _two_paths("segmentations", segmentations)
            sources["segmentations"] = find_segmentations(*paths)
        described = describe_backbone(backbone, _shape(backbone, fitting[0]))
        data = _digest([*sources.values(), held_out])
        _claim(folder, {"seed": seed, "backbone": described, "data": data})
        cache = Cache(folder / "views", backbone, seed, fitting)
        space = cls(cache, described, sources, [View(each, 0) for each in held_out])
        views = [*space.held_out, *(view for kind in sources for view in space.views(kind))]
        list(workers.map_all(cache.prepare, [v for v in views if not cache.path(v).exists()]))
        return space

    def views(self, kind: str) -> list[View]:
        sources = self.sources[kind]
        if kind == "masks":
            return [View(each, 0) for each in sources] + [View(each, 1) for each in sources[::2]]
        return [View(each, number) for number in range(_N_VIEWS) for each in sources]

    def record(self, steps: int, scores: dict[str, float]) -> dict[str, Any]:
        """Return what a network's file says of its training."""
        counts = {kind: len(own) for kind, own in self.sources.items()}
        record = {"steps": steps, "seed": self.cache.seed} | counts
        return record | {"validation": scores} if scores else record


def require_packages() -> None:
    if missing := [name for name in ("torch", "onnx") if not find_spec(name)]:
        raise BackboneError(missing_extra("training a decoder", " and ".join(missing), "train"))


def _shape(backbone: Backbone, source: Source) -> tuple[int, ...]:
    first = source.read().rgb
    shape, other = (feature_grid(backbone, each).shape for each in (first, first.repeat(2, axis=1)))
    if shape != other:
        raise BackboneError(
            f"a decoder needs features of one shape for all pictures, and this backbone gave "
            f"{shape} and {other}; let it resize each picture first"
        )
    return shape


def _two_paths(name: str, value: Any) -> tuple[PathLike, PathLike]:
    if not isinstance(value, tuple | list) or len(value) != 2:
        raise OptionError(
            f"{name}= takes two paths, of the pictures and their labels; got {value!r}"
        )
    return value[0], value[1]


def _digest(groups: Sequence[Sequence[Source]]) -> str:
    """Sum up the names and contents of all files, which stay the same when a folder moves."""
    digest, seen = hashlib.sha256(), set()
    for sources in groups:
        digest.update(repr([source.settings for source in sources]).encode())
        for path in (path for source in sources for path in (source.image, source.labels)):
            if path not in seen:
                seen.add(path)
                digest.update(path.read_bytes())
    return digest.hexdigest()


def _claim(folder: Path, settings: dict[str, Any]) -> None:
    """Start on an empty folder, or go on with one that the same run has left."""
    path = folder / "settings.json"
    if not folder.exists() or (folder.is_dir() and not any(folder.iterdir())):
        write_atomically(path, json.dumps(settings).encode())
    try:
        found = json.loads(path.read_bytes())
        changed = [name for name, value in settings.items() if found[name] != value]
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise DatasetError(
            f"{folder} is a file or holds other files; name an empty folder as work="
        ) from error
    if changed:
        raise DatasetError(
            f"{folder} holds a run that differs in its {' and '.join(changed)}; "
            "remove it, or name another folder as work="
        )
