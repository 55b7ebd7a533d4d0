import numpy as np
import pytest

import saltree
from saltree import LabelImage
from saltree.datasets import Annotations, write_coco

ROWS, COLUMNS = np.indices((48, 64))
LABELS = np.select([ROWS < 20, COLUMNS < 25], [-1, 0], 7)


def test_classes_reach_the_nodes_and_every_bridge(cli):
    for name in "abc":
        LabelImage(LABELS, {7: "road"}).write(f"classes/{name}.png")
    line = "graph images -o graphs --model none --jobs 1"
    assert cli(f"{line} --masks masks").status == 0
    line = "graph graphs -o again --masks classes --labels classes --jobs 1"
    assert cli(line).status == 0
    h = saltree.load("again/a.saltree")
    within = [LABELS[h.mask(node) & (LABELS >= 0)] for node in sorted(h)]
    expected = [np.bincount(each).argmax() if each.size else -1 for each in within]
    arrays = saltree.io.to_arrays(h)
    assert (arrays["y"].tolist(), arrays["y"].dtype) == (expected, np.int64)
    assert set(expected) == {-1, 0, 7}
    shares = [each.size / h.nodes[n]["area"] for n, each in zip(sorted(h), within, strict=True)]
    np.testing.assert_allclose(arrays["y_weight"], shares, 1e-6)
    assert not {"true_label", "counted_share"} & set(arrays["feature_names"])
    assert "object_share" not in h.nodes[h.root]
    assert h.graph["label_names"] == {7: "road"}
    assert saltree.io.to_pandas(h)[0]["true_label"].tolist() == expected
    assert cli("graph again/a.saltree -o a.graphml").status == 0
    assert saltree.io.read_export("a.graphml").nodes[h.root]["true_label"] == 7
    pytest.importorskip("torch_geometric")
    assert saltree.io.load_dataset("again")[0].y.tolist() == expected


def test_a_class_has_one_target_in_all_graphs(cli):
    def targets(**names):
        for stem, name in names.items():
            LabelImage.read(np.full((48, 64), name)).write(f"classes/{stem}.png")
        line = "graph images -o graphs --model none --jobs 1 --format npz --masks classes"
        assert cli(f"{line} --labels classes").status == 0
        return [set(np.load(f"graphs/{stem}.npz")["y"]) for stem in "abc"]

    assert targets(a="dog", b="cat", c="dog") == [{2}, {1}, {2}]
    assert targets(c="ant") == [{3}, {2}, {1}]  # the unchanged pictures are renewed too


def test_a_changed_coco_file_renews_only_its_changed_pictures(cli):
    def save(last):
        masks = {"a": [COLUMNS < 9, COLUMNS > 20], "b": [], "c": [last > COLUMNS]}
        write_coco(
            "all.json", [Annotations.of_masks(f"{k}.png", (48, 64), v, 5) for k, v in masks.items()]
        )

    line = "graph images -o graphs --model none --masks all.json --jobs 1 --format npz --labels"
    save(9)
    assert cli(f"{line} classes").status == 0
    assert set(np.load("graphs/a.npz")["y"]) == {0, 5}
    assert "Wrote 3 of 3" in cli(f"{line} instances").out
    assert set(np.load("graphs/a.npz")["y"]) == {0, 1, 2}
    save(30)
    assert "Wrote 1 of 3" in cli(f"{line} instances").out


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--labels classes", "needs --masks"),
        ("--labels classes --masks masks --object-values 255", "cannot go with"),
        ("--labels kinds --masks masks", "classes"),
        ("--format geojson", "one cut"),
    ],
)
def test_options_that_do_not_fit_are_refused(cli, options, cause):
    assert cause in cli(f"graph images -o graphs {options}").err
