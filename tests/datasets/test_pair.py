import pytest

from saltree.datasets.pair import layer_files, match_names
from saltree.errors import DatasetError


@pytest.mark.parametrize(
    ("names", "others"),
    [
        ("a_sal_fuse b_sal_fuse", "a b"),
        ("a b", "a_gt b_gt"),
        ("pred-1 pred-11", "1 11"),
        ("img_1_sal img_2_sal", "img_1_mask img_2_mask"),
        ("x/my_a_sal y/my_a_sal", "x/a y/a"),
        ("a_sal a_sal_sal", "a a_sal_x"),
        ("a_sal", "a"),
        ("a_rgb b_rgb", "a_depth b_depth"),
        ("Color-1 Color-2", "ir-1 ir-2"),
    ],
)
def test_a_common_affix_pairs(names, others):
    names, others = names.split(), others.split()
    expected = dict(zip(names, others, strict=True))
    expected.pop("a_sal_sal", None)  # its partner is missing
    assert match_names(names, others) == expected


@pytest.mark.parametrize(
    ("names", "others"),
    [
        ("train_1 train_2", "test_1 test_2"),
        ("a_left b_left", "a_right b_right"),
        ("IMG_1 IMG_2", "DSC_1 DSC_2"),
        ("a_2 b_2", "a b"),
        ("cats dogs", "cat dog"),
        ("a_sal b_fuse", "a b"),
        ("cat_left", "cat dog"),
        ("x/a_sal x/b_sal", "y/a y/b"),
    ],
)
def test_other_pictures_are_no_partners(names, others):
    assert match_names(names.split(), others.split()) == {}


def test_equal_names_come_first():
    assert match_names(["a_x", "b_x"], ["a", "b", "a_x"]) == {"a_x": "a_x"}


def test_two_ways_to_pair_are_refused():
    with pytest.raises(DatasetError, match="a_x_sal with a, or a_x_sal with a_x"):
        match_names(["a_x_sal", "b_x_sal"], ["a", "b", "a_x", "b_x"])


@pytest.mark.parametrize("picture", ["a_rgb.png", "a.png"])
def test_one_picture_finds_its_layer_in_a_folder(tmp_path, picture):
    for name in ("a_depth.png", "b_depth.png"):
        (tmp_path / name).touch()
    path = tmp_path / "images" / picture
    assert (
        layer_files({path: path.stem}, {"z": tmp_path})[path]["z"].source
        == tmp_path / "a_depth.png"
    )


def test_a_layers_own_name_says_what_its_files_hold():
    names, others = ["a_left", "b_left"], ["a_depth", "b_depth"]
    assert match_names(names, others) == {}
    assert match_names(names, others, "Depth") == dict(zip(names, others, strict=True))
