"""The recipe that trains the network `compact` further."""

import numpy as np
import pytest

import saltree
from saltree.backbones.compact import WEIGHTS
from saltree.backbones.runtime import open_session, square
from tests import pictures

torch = pytest.importorskip("torch")
pytest.importorskip("onnx")
pytest.importorskip("cv2")

from recipes.compact import add_mobilenet, data, lessons, photos  # noqa: E402
from recipes.compact.curriculum import SHARES, Curriculum  # noqa: E402
from recipes.compact.losses import Batch  # noqa: E402
from recipes.compact.network import SIDE, Student, decoder_of, training_record  # noqa: E402
from recipes.compact.train import Run  # noqa: E402

SHIPPED, RELEASED = (WEIGHTS / f"{name}.onnx" for name in ("compact2", "compact"))
PIXELS = np.array(square(saltree.demo_photo(), SIDE))[None]


def run_files(backbone):
    first, second = (
        open_session(path.read_bytes(), on_gpu=False) for path in (backbone, decoder_of(backbone))
    )
    (features,) = first.run(None, {"pixels": PIXELS})
    return features, *second.run(None, {"pixels": PIXELS, "features": features})


def assert_same_outputs(student, backbone, tolerance):
    with torch.no_grad():
        outputs = student.eval()(torch.tensor(PIXELS))
    for found, expected in zip(outputs, run_files(backbone), strict=True):
        assert expected.std() > 0.01
        np.testing.assert_allclose(found, expected, atol=tolerance * abs(expected).max())


@pytest.fixture(scope="module")
def curriculum(tmp_path_factory):
    """One lesson: a white box on black, with grids that tell the place and the box."""
    lesson = np.zeros((), lessons.LESSON)
    lesson["picture"][100:220, 160:280] = 255
    lesson["contours"][:, 100:220, 160:280] = 255
    lesson["components"][..., :2] = np.dstack(np.indices((22, 22)))
    folder = tmp_path_factory.mktemp("lessons")
    (folder / lessons.MASKED).mkdir()
    (folder / lessons.MASKED / "box.bin").write_bytes(lesson.tobytes())
    return Curriculum(folder)


def test_exported_weights_give_the_same_outputs_in_pytorch():
    assert_same_outputs(Student.from_files(SHIPPED), SHIPPED, 1e-4)


def test_unfolded_norms_give_those_outputs_in_training_too():
    student = Student.from_files(SHIPPED)
    student.unfold_norms(torch.tensor(PIXELS))
    assert_same_outputs(student, SHIPPED, 1e-4)
    for module in student.train().modules():  # without the random parts of training
        module.training &= isinstance(module, torch.nn.BatchNorm2d)
    features = student.encoder(torch.tensor(PIXELS)).detach()
    np.testing.assert_allclose(features, run_files(SHIPPED)[0], atol=0.1)


def test_a_run_goes_on_from_the_files_of_the_last(curriculum, tmp_path):
    run = Run(SHIPPED, curriculum, seed=0, batch=2)
    run.train(0, tmp_path / "new.pt")
    run.export(tmp_path / "new.onnx")
    assert training_record(tmp_path / "new.onnx")["steps"] == training_record(SHIPPED)["steps"] + 1
    assert_same_outputs(run.network, tmp_path / "new.onnx", 0.05)  # the file holds float16
    assert_same_outputs(Student.from_files(tmp_path / "new.onnx"), tmp_path / "new.onnx", 1e-4)

    resumed = Run(SHIPPED, curriculum, seed=0, batch=2)
    resumed.train(60, tmp_path / "new.pt")
    assert resumed.steps == 1


def test_the_pretrained_branch_starts_as_a_guess_and_never_learns(curriculum, monkeypatch):
    shipped = Student.from_files(SHIPPED).encoder.mobilenet
    monkeypatch.setattr(add_mobilenet.MobileNet, "pretrained", lambda: shipped)
    monkeypatch.setattr(add_mobilenet, "_N_BATCHES", 2)
    run = Run(RELEASED, curriculum, seed=0, batch=2)
    add_mobilenet.add_mobilenet(run)
    with torch.no_grad():
        features = run.network.eval().encoder(torch.tensor(PIXELS))
    assert 0.5 < np.corrcoef(features.ravel(), run_files(RELEASED)[0].ravel())[0, 1] < 0.9999

    before = [each.clone() for each in shipped.parameters()]
    run.prepare()
    run.step(pace=1)
    assert all(map(torch.equal, before, run.network.encoder.mobilenet.parameters()))


def test_fixed_norms_stay_while_the_weights_learn(curriculum):
    run = Run(SHIPPED, curriculum, seed=0, batch=2)
    run.prepare()
    run.fix_norms(n_batches=1)
    norm = run.network.encoder.at16.norm
    mean, weight = norm.running_mean.clone(), norm.weight.clone()
    run.step(pace=1)
    assert torch.equal(norm.running_mean, mean)
    assert not torch.equal(norm.weight, weight)


def test_a_lesson_holds_the_true_mask_and_the_teachers_grids(tmp_path, monkeypatch):
    grids = (
        np.random.default_rng(0).random((22, 22, 100)),
        np.full((3, 8, 8), 0.2),
        np.zeros((8, 8)),
    )
    monkeypatch.setattr(
        lessons, "teach", lambda rgb: lessons.Decoded(*grids, np.ones((44, 44, 16)))
    )
    pictures.write_data_set(tmp_path, 1)
    pair = tmp_path / "images/a.png", tmp_path / "masks/a.png"
    lessons.write_lessons(tmp_path / "lessons", {lessons.MASKED: [pair]})
    lesson = lessons.load(tmp_path / "lessons" / lessons.MASKED / "a.bin")
    share = saltree.read_image(pair[1]).mean()
    assert lesson["picture"][..., 3].mean() == pytest.approx(share, rel=0.02)
    assert (lesson["contours"] == 51).all()
    assert (lesson["embedding"] * lessons.STEP == 1).all()


@pytest.mark.parametrize("kind", ["usual", "cut", "tight", "afar"])
@pytest.mark.parametrize("seed", range(3))
def test_all_targets_move_with_the_picture(curriculum, kind, seed):
    random = np.random.default_rng(seed)
    view = photos.with_bars(getattr(curriculum, kind)(128, random), random)
    batch, shown = Batch.of([view], 1, random), view.things == 0
    is_salient = view.saliency > 127
    assert is_salient.any()
    assert not is_salient[~shown].any()
    assert ((view.rgb[..., 1] > 110) != is_salient)[shown].mean() < 0.04
    assert ((batch.planes[0, 0].numpy() > 0.5) != is_salient)[shown].mean() < 0.12
    inside = (view.saliency.reshape(8, 16, 8, 16) == 255).all(axis=(1, 3))
    places = (batch.components[0, inside, :2].numpy() / lessons.STEP + 0.5) * lessons.SIDE / 22
    assert ((places > [100, 160]) & (places < [220, 280])).all()


@pytest.mark.parametrize("kind", SHARES)
def test_only_margins_and_blank_views_are_empty(curriculum, kind):
    random = np.random.default_rng(0)
    share = np.mean([curriculum.draw(kind, 128, random).saliency.mean() / 255 for _ in range(12)])
    assert share < 0.005 if kind in ("margin", "blank") else 0.005 < share < 0.95


@pytest.mark.parametrize("kind", ["lettering", "line_drawing", "shapes"])
def test_what_is_not_salient_in_a_drawing_is_its_ground(curriculum, kind):
    random = np.random.default_rng(0)
    for view in (getattr(curriculum, kind)(128, random) for _ in range(8)):
        assert view.rgb[view.saliency == 0].std(axis=0).max() < 20


def test_the_three_parts_share_no_picture(tmp_path):
    for folder in ("images", "masks"):
        for k in range(60):
            saltree.write_png(tmp_path / folder / f"{k:02}.png", np.eye(2, dtype=bool))
    parts = data.split_masks(saltree.Dataset(tmp_path / "images", tmp_path / "masks"))
    network, second_stage, held_out = ({int(each.image.stem) for each in part} for part in parts)
    assert (second_stage, held_out) == ({0, 21, 42}, {10, 30, 50})
    assert network == set(range(60)) - second_stage - held_out
