"""From folders of labelled pictures to a decoder's file."""

import hashlib
import json
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from saltree._internal.files import PathLike, check_writable, write_atomically, write_file
from saltree._internal.options import check_count
from saltree.backbones import Backbone
from saltree.backbones.base import feature_grid
from saltree.backbones.decoder import SIDE, describe_backbone
from saltree.backbones.dinov2 import as_backbone
from saltree.errors import BackboneError, DatasetError, OptionError
from saltree.image.masks import MaskValues
from saltree.parallel import Workers
from saltree.training.decoder.cache import Cache, View
from saltree.training.decoder.sources import Source, find_instances, find_masks, find_segmentations
from saltree.training.examples import split

#: How many views of each kind of labels a batch takes.
_BATCH = {"masks": 9, "instances": 2, "segmentations": 1}
#: How many views are made of a picture with instances or segmentations, which are scarce.
_N_VIEWS = 5


def train_decoder(
    images: PathLike,
    masks: PathLike,
    output: PathLike,
    *,
    instances: tuple[PathLike, PathLike] | None = None,
    segmentations: tuple[PathLike, PathLike] | None = None,
    backbone: PathLike | Backbone | None = None,
    steps: int = 9000,
    seed: int = 0,
    validation: float = 0.05,
    work: PathLike | None = None,
    object_values: MaskValues = None,
    ignore_values: MaskValues = None,
    jobs: int | None = None,
    progress: bool = True,
) -> dict[str, Any]:
    """Train the decoder that gives `saltree.object_tree` its contours. It needs PyTorch.

    First the backbone runs once on each view of each picture, and then the decoder learns from the
    stored features. The same call goes on from the last checkpoint after an interruption.

    Parameters
    ----------
    images, masks : path
        Folders of pictures and of the masks of their salient objects, paired by name.
    output : path
        The decoder's file, whose name ends in ``.onnx``. Pass it to `saltree.object_tree` as
        ``decoder``.
    instances : (path, path), optional
        A folder of pictures, and a JSON file in COCO's format that outlines all their objects.
        Without them, the decoder learns little of the objects that are not salient.
    segmentations : (path, path), optional
        A folder of pictures, and one of ``.mat`` files as BSDS500 has them. They teach the contours
        of the background and of parts.
    backbone : str, path or callable, optional
        A function from a picture to rows x columns x features, of one shape for all pictures. The
        default is `saltree.backbones.DINOv2`, and a path says where its weights are.
    steps : int
        The number of batches. A batch has 9 views with masks, 2 with instances and 1 with
        segmentations.
    seed : int
        Decides the views, their order and the first weights.
    validation : float
        The share of the masks to hold out and score.
    work : path, optional
        The folder for the views and the checkpoint, which stays. By default it is `output` with
        the suffix ``.work``. With DINOv2, a view takes 0.45 MB.
    object_values, ignore_values : int or iterable of int, optional
        The masks' values for the object, and for pixels that count nowhere.
    jobs : int, optional
        The number of processes that prepare views. By default, one for each core.
    progress : bool
        Show a bar for the views, and print the losses to standard error at each checkpoint.

    Returns
    -------
    dict
        The record that the file also holds: the steps, the seed, the number of pictures of each
        kind, and as ``validation`` the MAE and IoU of the decoder's saliency.

    Raises
    ------
    DatasetError
        If labels are missing or unreadable, or `work` holds other files or another run.
    BackboneError
        If the extra ``train``, or what the backbone needs, is missing.

    Examples
    --------
    >>> import tempfile, saltree
    >>> photo = saltree.demo_photo()[::4, ::4]
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     saltree.write_png(f"{folder}/images/a.png", photo)
    ...     saltree.write_png(f"{folder}/masks/a.png", photo[..., 2] > 128)
    ...     paths = [f"{folder}/{name}" for name in ("images", "masks", "mine.onnx")]
    ...     saltree.train_decoder(*paths, steps=1, progress=False)
    ...     len(saltree.object_tree(photo, 10, decoder=paths[2]).leaves)
    {'steps': 1, 'seed': 0, 'masks': 1}
    10
    """
    check_count("steps", steps)
    check_count("seed", seed, least=0)
    if missing := [name for name in ("torch", "onnx") if not find_spec(name)]:
        raise BackboneError(
            f"training a decoder needs {' and '.join(missing)}; install saltree's extra train, "
            'as with pip install ".[train]" in its folder'
        )
    workers = Workers(jobs, progress=bool(progress))
    check_writable(Path(output), ".onnx")
    fitting, held_out = split(find_masks(images, masks, object_values, ignore_values), validation)
    sources: dict[str, Sequence[Source]] = {"masks": fitting}
    if instances is not None:
        sources["instances"] = find_instances(*_two_paths("instances", instances))
    if segmentations is not None:
        sources["segmentations"] = find_segmentations(*_two_paths("segmentations", segmentations))

    backbone = as_backbone(backbone)
    first = fitting[0].read().rgb
    shape, other = (feature_grid(backbone, each).shape for each in (first, first.repeat(2, axis=1)))
    if shape != other:
        raise BackboneError(
            f"a decoder needs features of one shape for all pictures, and this backbone gave "
            f"{shape} and {other}; let it resize each picture first"
        )
    described = describe_backbone(backbone, shape)
    folder = Path(output).with_suffix(".work") if work is None else Path(work)
    _claim(
        folder,
        {"seed": seed, "backbone": described, "data": _digest([*sources.values(), held_out])},
    )
    cache = Cache(folder / "views", backbone, SIDE, seed, fitting)
    groups = [(_views(kind, own), _BATCH[kind]) for kind, own in sources.items()]
    checks = [View(each, 0) for each in held_out]
    views = [*checks, *(view for own, _ in groups for view in own)]
    list(workers.map_all(cache.prepare, [view for view in views if not cache.path(view).exists()]))

    import torch

    from saltree.training.decoder.export import to_onnx
    from saltree.training.decoder.loop import DecoderRun

    with torch.random.fork_rng(devices=[]):  # the caller's random numbers stay as they were
        run = DecoderRun(cache, groups)
        scores = run.train(steps, folder / "checkpoint.pt", checks, progress=progress)
    record: dict[str, Any] = {"steps": steps, "seed": seed}
    record |= {kind: len(own) for kind, own in sources.items()}
    record |= {"validation": scores} if scores else {}
    write_file(output, to_onnx(run.network, described, record))
    return record


def _views(kind: str, sources: Sequence[Source]) -> list[View]:
    if kind == "masks":
        return [View(each, 0) for each in sources] + [View(each, 1) for each in sources[::2]]
    return [View(each, number) for number in range(_N_VIEWS) for each in sources]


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
    if not folder.exists() or not any(folder.iterdir()):
        write_atomically(path, json.dumps(settings).encode())
    try:
        found = json.loads(path.read_bytes())
        changed = [name for name, value in settings.items() if found[name] != value]
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise DatasetError(f"{folder} holds other files; name an empty folder as work=") from error
    if changed:
        raise DatasetError(
            f"{folder} holds a run that differs in its {' and '.join(changed)}; "
            "remove it, or name another folder as work="
        )
