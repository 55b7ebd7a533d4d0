"""Training a decoder from end to end, on a toy backbone."""

import numpy as np
import pytest
from PIL import Image

import saltree
from saltree.cli import main
from saltree.errors import BackboneError, DatasetError, FormatError, OptionError
from saltree.training.decoder.workspace import SIDE
from tests import pictures

torch = pytest.importorskip("torch")
pytest.importorskip("onnx", reason="needs the extra train")

from saltree.training.decoder import run as training_run  # noqa: E402
from saltree.training.decoder import train  # noqa: E402
from saltree.training.decoder.network import Decoder  # noqa: E402


def colors(rgb):
    return np.asarray(Image.fromarray(rgb).resize((11, 11))) / 255


@pytest.fixture(scope="module", autouse=True)
def small_batches():
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(train._BATCH, "masks", 2)
        patch.setattr(training_run, "_WARM_UP", 2)
        patch.setattr(training_run, "_CHECKPOINT_EVERY", 2)
        yield


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")
    pictures.write_data_set(folder, 4)
    return folder


def run(data, output, **options):
    options = {"backbone": colors, "steps": 4, "jobs": 1, "progress": False} | options
    return saltree.train_decoder(data / "images", data / "masks", output, **options)


@pytest.fixture(scope="module")
def trained(data):
    return data / "mine.onnx", run(data, data / "mine.onnx", steps=24)


def test_a_decoder_learns_and_builds_a_tree(trained):
    path, record = trained
    assert (record["masks"], record["steps"]) == (3, 24)
    assert record["validation"]["iou_at_half"] > 0.7
    rgb, mask = pictures.scene(seed=9)
    h = saltree.object_tree(rgb, 30, decoder=path, backbone=colors)
    assert saltree.upper_bound(h, mask).node_iou > 0.9
    assert "dino" not in h.nodes[0]


def test_the_file_computes_what_pytorch_does(trained, scene):
    network = Decoder(3)
    checkpoint = torch.load(trained[0].with_suffix(".work") / "checkpoint.pt")
    network.load_state_dict(checkpoint["network"])
    square = np.array(Image.fromarray(scene).resize((SIDE, SIDE)))
    with torch.no_grad():
        inputs = torch.tensor(square)[None], torch.tensor(colors(scene)).float()[None]
        (planes,), (embedding,) = network.eval()(*inputs)
    decoded = saltree.backbones.Network(colors, trained[0])(scene)
    np.testing.assert_allclose([*decoded.contours, decoded.saliency], planes, atol=0.02)
    np.testing.assert_allclose(decoded.embedding, embedding.permute(1, 2, 0), atol=0.02)


def test_a_decoder_refuses_another_backbone_and_a_damaged_file_is_named(trained, scene, tmp_path):
    with pytest.raises(BackboneError, match=r"trained on colors \(11 x 11 x 3\)"):
        saltree.object_tree(scene, decoder=trained[0], backbone=lambda rgb: rgb[:8, :8])
    (tmp_path / "cut.onnx").write_bytes(trained[0].read_bytes()[:999])
    with pytest.raises(FormatError, match=r"cut\.onnx"):
        saltree.object_tree(scene, decoder=tmp_path / "cut.onnx", backbone=colors)


def test_a_backbone_whose_grid_follows_the_picture_is_refused(data, tmp_path):
    with pytest.raises(BackboneError, match="one shape"):
        run(data, tmp_path / "own.onnx", backbone=lambda rgb: rgb[4::8, 4::8] / 255)


def test_a_stopped_run_goes_on_to_the_same_file(data, tmp_path, monkeypatch, capsys):
    state = torch.get_rng_state()
    run(data, tmp_path / "whole.onnx")
    assert torch.equal(state, torch.get_rng_state())
    step = training_run.DecoderRun.step

    def until_three(self, pace):
        if self.done == 3:
            raise KeyboardInterrupt
        return step(self, pace)

    with monkeypatch.context() as patch:
        patch.setattr(training_run.DecoderRun, "step", until_three)
        with pytest.raises(KeyboardInterrupt):
            run(data, tmp_path / "stopped.onnx")
    run(data, tmp_path / "stopped.onnx", progress=True)
    assert [line[:12] for line in capsys.readouterr().err.splitlines()] == ["step 4 of 4:"]
    assert (tmp_path / "stopped.onnx").read_bytes() == (tmp_path / "whole.onnx").read_bytes()


def test_a_work_folder_serves_one_run_only(trained, data, tmp_path):
    path = trained[0]
    with pytest.raises(DatasetError, match="differs in its seed"):
        run(data, path, steps=24, seed=1)
    with pytest.raises(DatasetError, match="differs in its data"):
        run(data, path, steps=24, validation=0.5)
    with pytest.raises(OptionError, match="steps=24"):
        run(data, path, steps=40)
    with pytest.raises(DatasetError, match="holds other files"):
        run(data, tmp_path / "new.onnx", work=data)
    with pytest.raises(DatasetError, match="is a file"):
        run(data, tmp_path / "new.onnx", work=path)


def test_the_command_trains_on_dinov2_and_spares_other_files(data, tmp_path, capsys):
    def command(output):
        folders = str(data / "images"), str(data / "masks")
        with pytest.raises(SystemExit) as stop:
            main(["train-decoder", *folders, "-o", str(output), "--steps", "1", "--jobs", "1"])
        return stop.value.code

    (tmp_path / "other.onnx").write_bytes(b"\x08another network")
    assert command(tmp_path / "other.onnx") == 1
    assert "would replace" in capsys.readouterr().err
    assert command(tmp_path / "mine.onnx") == 0
    assert "fitted on 3 masks" in capsys.readouterr().out
    assert len(saltree.object_tree(data / "images/a.png", 5, decoder=tmp_path / "mine.onnx")) == 9
