"""From folders of labelled pictures to the files of the backbone `Compact` and its decoder."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from saltree._internal.files import PathLike
from saltree.backbones import DINOv2
from saltree.parallel import Workers
from saltree.training.backbone.lessons import Lessons
from saltree.training.backbone.loop import BackboneRun
from saltree.training.decoder.sources import SalientMask
from saltree.training.decoder.workspace import Workspace

STEPS = 17_500
#: One picture in so many is kept from the network, for what is fitted on top of it.
KEPT_EVERY = 20

#: How many lessons of each kind of labels a batch takes.
_BATCH = {"masks": 43, "instances": 3, "segmentations": 2}
#: The principal components of the teacher's features are those of one view in so many.
_SAMPLED_EVERY = 60


def train_backbone(
    folder: Path,
    fitting: Sequence[SalientMask],
    held_out: Sequence[SalientMask],
    instances: tuple[PathLike, PathLike] | None,
    segmentations: tuple[PathLike, PathLike] | None,
    steps: int,
    workers: Workers,
) -> tuple[bytes, bytes]:
    """Return the two files. `folder` can be the one in which the teacher's decoder was trained."""
    space = Workspace.fill(
        folder, fitting, held_out, instances, segmentations, DINOv2(), 0, workers
    )
    views = {kind: space.views(kind) for kind in space.sources}
    lessons = Lessons.fit(folder / "lessons", space.cache, views["masks"][::_SAMPLED_EVERY])
    kept = {source.name for source in fitting[::KEPT_EVERY]}
    views["masks"] = [view for view in views["masks"] if view.source.name not in kept]
    missing = [view for own in views.values() for view in own if not lessons.path(view).exists()]
    list(workers.map_all(lessons.prepare, missing))
    # Small objects are rare, and the hardest for a small network, so they come twice as often.
    views["masks"] += filter(lessons.is_small, list(views["masks"]))

    run = BackboneRun(lessons, [(own, _BATCH[kind]) for kind, own in views.items()])
    scores = run.train(steps, folder / "backbone.pt", space.held_out, progress=workers.progress)
    seen = [source for source in fitting if source.name not in kept]
    space = replace(space, sources={**space.sources, "masks": seen})
    return run.network.to_files(space.record(steps, scores))
