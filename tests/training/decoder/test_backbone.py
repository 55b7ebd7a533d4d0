"""Training the small backbone from its teacher."""

import numpy as np
import pytest

from saltree.backbones.runtime import open_session
from saltree.parallel import Workers
from tests import pictures

torch = pytest.importorskip("torch")
pytest.importorskip("onnx")

from saltree.training.backbone import train  # noqa: E402
from saltree.training.backbone.network import Student  # noqa: E402
from saltree.training.backbone.variation import Batch  # noqa: E402
from saltree.training.decoder.sources import find_masks  # noqa: E402


def test_all_targets_move_with_the_picture():
    def ramps(side, channels, low, high, dtype):
        rows, columns = (np.indices((side, side)) + 0.5) / side
        planes = np.dstack([rows + 2 * columns] * channels) / 3
        return np.rint(low + (high - low) * planes).astype(dtype)

    lesson = {
        "picture": ramps(320, 4, 0, 255, np.uint8),
        "contours": ramps(320, 3, 0, 255, np.uint8),
        "components": ramps(22, 2, -120, 120, np.int8),
        "embedding": ramps(44, 2, -120, 120, np.int8),
        "teaches_saliency": True,
    }
    batch = Batch.of([lesson] * 8, 128, 8, 0, np.random.default_rng(0))
    assert batch.saliency.std(dim=0).mean() > 0.05  # the frames differ
    torch.testing.assert_close(batch.contours[:, :1], batch.saliency, atol=0.01, rtol=0)
    for grid in (batch.components, batch.embedding):
        coarse = torch.nn.functional.adaptive_avg_pool2d(batch.saliency, grid.shape[2])
        torch.testing.assert_close(grid[:, :1] * 16 / 240 + 0.5, coarse, atol=0.04, rtol=0)


def test_a_margin_holds_none_of_the_object():
    picture = np.zeros((320, 320, 4), np.uint8)
    picture[20:300, 150:] = 255
    grid = np.zeros((22, 22, 1), np.int8)
    lesson = dict.fromkeys(["contours", "components", "embedding"], grid)
    lesson |= {"picture": picture, "teaches_saliency": True}
    assert Batch.of([lesson] * 4, 128, 1, 1.0, np.random.default_rng(0)).saliency.mean() < 0.01


def test_the_files_compute_what_the_trained_network_does(tmp_path, monkeypatch):
    monkeypatch.setattr(train, "_BATCH", {"masks": 3})
    pictures.write_data_set(tmp_path, 4)
    *fitting, held_out = find_masks(tmp_path / "images", tmp_path / "masks", None, None)
    files = train.train_backbone(tmp_path / "work", fitting, [held_out], None, None, 8, Workers(1))
    student = Student().eval()
    student.load_state_dict(torch.load(tmp_path / "work/backbone.pt")["network"])

    pixels = pictures.scene((288, 288))[0][None]
    backbone, decoder = (open_session(each, on_gpu=False) for each in files)
    (features,) = backbone.run(None, {"pixels": pixels})
    planes, _ = decoder.run(None, {"pixels": pixels, "features": features})
    with torch.no_grad():
        given = torch.tensor(pixels)
        expected, _ = student.decoder(given, student.encoder(given))
    assert planes.std() > 0.01
    np.testing.assert_allclose(planes, expected, atol=0.005)
