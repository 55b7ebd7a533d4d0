"""Store each training picture as a lesson: a square, with its mask and what `dino` says of it."""

import argparse
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image

import saltree
from recipes.compact.data import pictures_in, split_bsds, split_coco, split_masks
from saltree._internal.files import write_atomically
from saltree._internal.types import Array, Floats
from saltree.backbones import Network
from saltree.backbones.network import N_EMBEDDING, Decoded

SIDE = 320
#: So many principal components of the teacher's features are taught.
N_COMPONENTS = 96
#: Components and embeddings are stored as signed bytes, in steps of this size.
STEP = 1 / 16

LESSON = np.dtype(
    [
        ("picture", np.uint8, (SIDE, SIDE, 4)),  # the colors and the saliency
        ("contours", np.uint8, (2, SIDE, SIDE)),  # between objects, and between regions
        ("components", np.int8, (22, 22, N_COMPONENTS)),
        ("embedding", np.int8, (44, 44, N_EMBEDDING)),
    ]
)

#: The folders of lessons, by where their saliency comes from: a true mask, the teacher, or nowhere.
MASKED, MODEL_LABELLED, UNLABELLED = KINDS = "masked", "model-labelled", "unlabelled"

_N_SAMPLED = 150


def load(path: Path) -> Array:
    """Map a lesson into memory, since most views leave a part of it unread."""
    return np.asarray(np.memmap(path, LESSON, "r", shape=()))


def teach(rgb: Array) -> Decoded:
    return Network("dino")(rgb)


def principal_components(pictures: Sequence[Path]) -> tuple[Floats, Floats]:
    """Return the mean and the basis that give components, as ``(features - mean) @ basis``."""
    grids = [teach(saltree.read_image(path)).features[::2, ::2] for path in pictures]
    features = np.concatenate(grids).reshape(-1, grids[0].shape[2]).astype(np.float64)
    mean, deviation = features.mean(axis=0), features.std(axis=0) + 1e-3
    variances, axes = np.linalg.eigh(np.cov((features - mean) / deviation, rowvar=False))
    variances, axes = variances[-N_COMPONENTS:].clip(1e-6), axes[:, -N_COMPONENTS:]
    # Half whitened: else the first few would be all that is taught.
    basis = axes / deviation[:, None] / np.sqrt(np.sqrt(variances) * np.sqrt(variances).mean())
    return mean.astype(np.float32), basis.astype(np.float32)


def make_lesson(image: Path, mask: Path | None, mean: Floats, basis: Floats) -> Array:
    rgb = saltree.read_image(image)
    taught = teach(rgb)
    saliency = 255 * taught.saliency if mask is None else np.asarray(Image.open(mask).convert("L"))
    lesson = np.zeros((), LESSON)
    lesson["picture"] = np.dstack([_square(rgb), _square(saliency)])
    lesson["contours"] = [_square(255 * plane) for plane in taught.contours[:2]]
    lesson["components"] = _signed_bytes((taught.features - mean) @ basis)
    lesson["embedding"] = _signed_bytes(taught.embedding)
    return lesson


def write_lessons(folder: Path, sources: dict[str, Sequence[tuple[Path, Path | None]]]) -> None:
    """Write the lessons that the folder lacks, from the pictures and masks of each kind."""
    masked = [image for image, _ in sources[MASKED]]
    mean, basis = principal_components(masked[:: max(1, len(masked) // _N_SAMPLED)])
    for kind, pairs in sources.items():
        for image, mask in pairs:
            if not (path := folder / kind / f"{image.stem}.bin").exists():
                write_atomically(path, make_lesson(image, mask, mean, basis).tobytes())


def _square(planes: Array) -> Array:
    picture = Image.fromarray(planes if planes.dtype == np.uint8 else np.uint8(np.rint(planes)))
    return np.asarray(picture.resize((SIDE, SIDE), Image.Resampling.BICUBIC))


def _signed_bytes(values: Floats) -> Array:
    return np.asarray(np.rint(values / STEP).clip(-127, 127))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("images", type=Path, help="the pictures of DUTS-TR")
    parser.add_argument("masks", type=Path)
    parser.add_argument("lessons", type=Path, help="the folder to fill")
    parser.add_argument("--coco", type=Path, help="COCO's pictures; a ninth is held out")
    parser.add_argument("--photos", type=Path, help="further pictures, of which none is held out")
    parser.add_argument("--bsds", type=Path, help="the folder `data` of BSDS500")
    arguments = parser.parse_args()
    photos = split_coco(arguments.coco)[0] if arguments.coco else []
    photos += pictures_in(arguments.photos) if arguments.photos else []
    # These teach no saliency, since some are in test sets of it.
    bsds = split_bsds(arguments.bsds)[0] if arguments.bsds else []
    masked = split_masks(saltree.Dataset(arguments.images, arguments.masks)).network
    sources = {
        UNLABELLED: [(image, None) for image in bsds],
        MODEL_LABELLED: [(image, None) for image in photos],
        MASKED: [(each.image, each.mask) for each in masked],
    }
    write_lessons(arguments.lessons, sources)


if __name__ == "__main__":
    main()
