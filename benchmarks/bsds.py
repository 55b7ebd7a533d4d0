"""Reading BSDS500, from the folder that holds its `images` and `groundTruth` folders."""

from scipy.io import loadmat


def image_paths(data, split):
    paths = sorted((data / "images" / split).glob("*.jpg"))
    if not paths:
        raise SystemExit(f"no images in {data / 'images' / split}")
    return paths


def annotations(image_path):
    """Return each annotator's label image."""
    split = image_path.parent
    path = split.parents[1] / "groundTruth" / split.name / f"{image_path.stem}.mat"
    return [each["Segmentation"][0, 0] for each in loadmat(path)["groundTruth"][0]]
