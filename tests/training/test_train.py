import json
from dataclasses import dataclass

import numpy as np
import pytest
from PIL import Image
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import saltree
from saltree.cues import SOH, GlobalContrast, SlicedEMD
from saltree.errors import CueError, DatasetError, FormatError, OptionError
from saltree.metrics import binarize
from tests import pictures


@dataclass(frozen=True)
class Channel(saltree.Cue):
    index: int

    def compute(self, regions):
        return regions["lab"][:, self.index]


@saltree.cue
def redness(region):
    return region.lab[1]


@pytest.fixture
def folders(tmp_path):
    return pictures.write_data_set(tmp_path, 5)


def test_the_table_holds_each_nodes_features_and_share(folders):
    options = {"smooth": False, "products": 2, "hierarchy": "bpt", "n_regions": 6}
    table = saltree.node_table(*folders, [redness, "area"], all_nodes=True, **options)
    assert table.columns == ["redness", "area", "redness * area"]
    h = saltree.bpt(table.images[2], 6, auto_exposure=True)
    mask = np.array(Image.open(folders[1] / "c.png"))
    rows = table.image == 2
    assert table.node[rows].tolist() == sorted(h)
    np.testing.assert_allclose(table.features[rows, 0], saltree.score(h, redness), rtol=1e-6)
    shares = np.array([mask[h.mask(node)].mean() for node in sorted(h)])
    np.testing.assert_allclose(table.share[rows], shares)
    assert table.labels[rows].tolist() == [1 if s >= 0.8 else 0 if s <= 0.2 else -1 for s in shares]


@pytest.mark.parametrize(
    "classifier",
    [None, make_pipeline(StandardScaler(), LogisticRegression()), KNeighborsClassifier(3)],
)
def test_a_trained_model_finds_new_objects(folders, classifier):
    model = saltree.train(*folders, classifier=classifier)
    assert (model.training["images"], model.training["validation"]["images"]) == (4, 1)
    assert model.training["validation"]["max_f"] > 0.9
    picture, disc = pictures.scene(seed=99)
    assert np.mean(binarize(saltree.saliency(picture, model)) != disc) < 0.03


@pytest.mark.parametrize(
    "classifier", [None, make_pipeline(StandardScaler(), LogisticRegression())]
)
def test_a_saved_model_gives_the_same_map(folders, tmp_path, scene, classifier):
    cues = [redness, Channel(2), SOH(SlicedEMD(9)) * "area", GlobalContrast(sigma2=0.3)]
    model = saltree.train(*folders, cues, classifier, hierarchy="bpt", n_regions=20)
    path = tmp_path / "model.json"
    saltree.save_model(model, path)
    loaded = saltree.load_model(path, [SOH() * redness, Channel(2)])
    result, h = saltree.saliency(scene, loaded, return_graph=True)
    assert len(h.leaves) == 20
    np.testing.assert_allclose(result, saltree.saliency(scene, model), atol=1e-6)
    with pytest.raises(CueError, match="your own cue or builder 'redness'"):
        saltree.load_model(path)
    with pytest.raises(CueError, match=r"trained with \{'index': 2\}"):
        saltree.load_model(path, [redness, Channel(1)])


def test_a_classifier_that_is_not_data_is_refused_by_name(folders, tmp_path):
    model = saltree.train(*folders, [redness], KNeighborsClassifier(3), validation=0)
    with pytest.raises(FormatError, match="KNeighborsClassifier cannot be stored"):
        saltree.save_model(model, tmp_path / "model.json")
    assert not (tmp_path / "model.json").exists()


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: text[:200], "is damaged"),
        (lambda text: "[]", "not a saltree model"),
        (lambda text: json.dumps(json.loads(text) | {"version": 99}), "version 99.*upgrade"),
        (lambda text: text.replace('"bias"', '"bais"'), r"model\.cue: .*'bais'"),
        (lambda text: text.replace('"weights":[', '"weights":[NaN,'), "finite"),
        (lambda text: text.replace('"Objectness"', '"Popen"'), "'Popen', which this saltree"),
    ],
)
def test_a_bad_model_file_gets_the_cause(tmp_path, damage, cause):
    path = tmp_path / "model.json"
    saltree.save_model(saltree.models.get_model("logistic"), path)
    path.write_text(damage(path.read_text()))
    with pytest.raises(FormatError, match=f"model.json.*{cause}"):
        saltree.load_model(path)


@pytest.mark.parametrize(("color", "missing"), [(0, "object"), (255, "background")])
def test_one_class_is_refused(folders, color, missing):
    for path in folders[1].iterdir():
        Image.new("L", (64, 48), color).save(path)
    with pytest.raises(DatasetError, match=f"no region {missing}"):
        saltree.train(*folders, [redness])


def test_bad_masks_are_named(folders):
    Image.new("L", (9, 9)).save(folders[1] / "b.png")
    with pytest.raises(DatasetError, match=r"b\.png: the mask has shape"):
        saltree.train(*folders, [redness])
    (folders[1] / "b.png").unlink()
    with pytest.raises(DatasetError, match=r"no mask .*b\.png"):
        saltree.train(*folders)


def test_a_regressor_is_refused_before_any_work(folders):
    with pytest.raises(OptionError, match="LinearRegression"):
        saltree.train(*folders, classifier=LinearRegression())


def test_saved_graphs_train_the_model_of_their_pictures(folders, tmp_path, scene):
    building = {"hierarchy": "ucm", "n_regions": 9, "auto_exposure": True}
    graphs = tmp_path / "graphs"
    saltree.batch.plan_graphs(folders[0], graphs, masks=folders[1], model="none", **building).run()
    expected = saltree.train(*folders, [redness], validation=0, **building)
    for model in (
        saltree.train(graphs, cues=[redness]),
        saltree.train(graphs, folders[1], [redness], validation=0, hierarchy="ucm"),
    ):
        saltree.save_model(model, tmp_path / "model.json")
        model = saltree.load_model(tmp_path / "model.json", [redness])
        np.testing.assert_allclose(
            saltree.saliency(scene, model), saltree.saliency(scene, expected), atol=1e-6
        )
    with pytest.raises(OptionError, match="not with n_regions=5"):
        saltree.train(graphs, n_regions=5)
    saltree.save(saltree.bpt(scene), graphs / "d.saltree")
    with pytest.raises(DatasetError, match=r"d\.saltree: it was built with .*'bpt'"):
        saltree.train(graphs, cues=[redness])


def test_graphs_of_an_unknown_builder_need_one_named(tmp_path, scene):
    saltree.save(saltree.bpt(scene).prune(9), tmp_path / "a.saltree")
    with pytest.raises(OptionError, match="does not say how it was built"):
        saltree.train(tmp_path)
    with pytest.raises(DatasetError, match="needs the folder of masks"):
        saltree.train(tmp_path, hierarchy="bpt")
