"""From folders of labelled pictures to a decoder's file."""

from __future__ import annotations

from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from saltree._internal.files import PathLike
from saltree._internal.messages import missing_extra
from saltree._internal.options import check_count
from saltree._internal.outputs import check_writable, write_file
from saltree.backbones import Network
from saltree.backbones.network import Backbone, describe_backbone
from saltree.datasets import Dataset
from saltree.datasets.dataset import split
from saltree.datasets.find import Files
from saltree.errors import BackboneError, OptionError
from saltree.parallel import Workers
from saltree.training.data import only_data
from saltree.training.decoder.sources import (
    Source,
    find_instances,
    find_segmentations,
    salient_masks,
)
from saltree.training.decoder.workspace import (
    SIDE,
    Cache,
    View,
    claim,
    data_digest,
    feature_shape,
    views_of,
)

#: How many views of each kind of labels a batch takes.
_BATCH = {"masks": 9, "instances": 2, "segmentations": 1}


def train_decoder(
    images: Dataset | Files,
    masks: Files | None = None,
    output: PathLike | None = None,
    *,
    instances: tuple[PathLike, PathLike] | None = None,
    segmentations: tuple[PathLike, PathLike] | None = None,
    backbone: PathLike | Backbone | None = None,
    steps: int = 9000,
    seed: int = 0,
    validation: float = 0.05,
    work: PathLike | None = None,
    overwrite: bool = False,
    jobs: int | None = None,
    progress: bool = True,
    **options: Any,
) -> dict[str, Any]:
    """Train the decoder that gives `saltree.object_tree` its contours. It needs PyTorch.

    First the backbone runs once on each view of each picture, and then the decoder learns from the
    stored features. The same call goes on from the last checkpoint after an interruption.

    Parameters
    ----------
    images, masks : Dataset, path, or list of paths
        As in `saltree.train`, but no saved graphs.
    output : path
        The decoder's file, whose name ends in ``.onnx``. Pass it to `saltree.object_tree` as
        ``decoder``.
    instances : (path, path), optional
        A folder of pictures, and a JSON file in COCO's format that outlines all their objects.
        Without them, the decoder learns little of the objects that are not salient.
    segmentations : (path, path), optional
        A folder of pictures, and one of ``.mat`` files as BSDS500 has them. They teach the contours
        of the background and of parts.
    backbone : {"compact2", "compact", "dino"}, path or callable, optional
        As in `saltree.object_tree`, or any function from a picture to rows x columns x features,
        of one shape for all pictures. It stays as it is.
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
    overwrite : bool
        Also replace a file that is no decoder of saltree's.
    jobs : int, optional
        The number of processes that prepare views. By default, one for each core.
    progress : bool
        Show a bar for the views, and print the losses to standard error at each checkpoint.
    **options
        Those of `saltree.Dataset`, but no layers, since a decoder reads only colors.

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
        raise BackboneError(missing_extra("training a decoder", " and ".join(missing), "train"))
    workers = Workers(jobs, progress=bool(progress))
    if output is None:
        raise OptionError("name the decoder's file with output=")
    check_writable(Path(output), ".onnx", overwrite)
    fitting, held_out = split(salient_masks(only_data(images, masks, options)), validation)
    folder = Path(output).with_suffix(".work") if work is None else Path(work)
    sources: dict[str, Sequence[Source]] = {"masks": fitting}
    if instances is not None:
        sources["instances"] = find_instances(*_two_paths("instances", instances))
    if segmentations is not None:
        sources["segmentations"] = find_segmentations(*_two_paths("segmentations", segmentations))

    backbone = Network(backbone).backbone
    described = describe_backbone(backbone, feature_shape(backbone, fitting[0]))
    digest = data_digest([*sources.values(), held_out])
    claim(folder, {"seed": seed, "backbone": described, "data": digest})
    cache = Cache(folder / "views", backbone, seed, fitting)
    groups = [(views_of(own), _BATCH[kind]) for kind, own in sources.items()]
    scored = [View(each, 0) for each in held_out]
    views = scored + [view for own, _ in groups for view in own]
    list(workers.map_all(cache.prepare, [view for view in views if not cache.path(view).exists()]))

    import torch

    from saltree.training.decoder.network import decoder_to_onnx
    from saltree.training.decoder.run import DecoderRun

    with torch.random.fork_rng(devices=[]):  # the caller's random numbers stay as they were
        run = DecoderRun(cache, groups)
        scores = run.train(steps, folder / "checkpoint.pt", scored, progress=progress)
    record: dict[str, Any] = {"steps": steps, "seed": seed}
    record |= {kind: len(own) for kind, own in sources.items()}
    if scores:
        record["validation"] = scores
    write_file(output, decoder_to_onnx(run.network, SIDE, described, record), "decoder", overwrite)
    return record


def _two_paths(name: str, value: Any) -> tuple[PathLike, PathLike]:
    if not isinstance(value, tuple | list) or len(value) != 2:
        raise OptionError(
            f"{name}= takes two paths, of the pictures and their labels; got {value!r}"
        )
    return value[0], value[1]
