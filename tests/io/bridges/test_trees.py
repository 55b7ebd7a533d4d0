import higra as hg
import numpy as np
import pytest
from hypothesis import given
from scipy.cluster import hierarchy as scipy_hierarchy
from scipy.io import loadmat, savemat
from skimage.measure import label

import saltree
from saltree import io
from saltree.errors import DatasetError, FormatError, HierarchyError
from tests.pictures import noise, trees
from tests.reference import same_partition


def same_cuts(a, b):
    counts = range(1, len(a.leaves) + 1)
    return all(same_partition(a.cut(n).graph["labels"], b.cut(n).graph["labels"]) for n in counts)


@given(trees(reduced=False))
def test_round_trips_keep_every_cut(h):
    h = h.prune(below=[len(h) * 2 // 3])
    picture = h.picture.rgb
    assert same_cuts(h, io.from_linkage(picture, h.labels, io.to_linkage(h)))
    assert same_cuts(h, io.from_higra(picture, *io.to_higra(h), labels=h.labels))


def test_scipy_and_higra_cut_the_exports_as_we_do(tree):
    linkage, (theirs, altitudes) = io.to_linkage(tree), io.to_higra(tree)
    assert scipy_hierarchy.is_valid_linkage(linkage)
    assert linkage[-1, 3] == 12
    for altitude in altitudes[12:]:
        by_leaf = hg.labelisation_horizontal_cut_from_threshold(theirs, altitudes, altitude)
        assert same_partition(by_leaf[tree.labels], tree.cut(altitude=altitude).graph["labels"])


def test_a_scipy_linkage_may_join_regions_that_do_not_touch(tree, scene):
    linkage = scipy_hierarchy.linkage([tree.nodes[n]["lab"] for n in tree.leaves], "ward")
    h = io.from_linkage(scene, tree.labels + 1, linkage)
    h.validate()
    clusters = scipy_hierarchy.fcluster(linkage, 4, "maxclust")
    assert same_partition(clusters[tree.labels], h.cut(4).graph["labels"])


def test_a_higra_tree_over_pixels_with_many_children_a_node():
    picture = noise((9, 11))
    pixels = hg.get_4_adjacency_graph((9, 11))
    weights = hg.weight_graph(pixels, picture[..., 0] // 40 * 1.0, hg.WeightFunction.L1)
    theirs, altitudes = hg.quasi_flat_zone_hierarchy(pixels, weights)
    h = io.from_higra(picture, theirs, altitudes)
    for altitude in np.unique(altitudes):
        expected = hg.labelisation_horizontal_cut_from_threshold(theirs, altitudes, altitude)
        assert same_partition(expected, h.cut(altitude=altitude).graph["labels"])
    with pytest.raises(FormatError, match="99 leaves, but there are 20 regions"):
        io.from_higra(noise((4, 5)), theirs)


@pytest.mark.parametrize("working_size", [None, 30])
def test_ucm2_thresholds_are_cuts(scene, tmp_path, working_size):
    h = saltree.bpt(scene, 12, working_size=working_size)
    io.to_ucm2(h, tmp_path / "a.mat")
    contours, back = loadmat(tmp_path / "a.mat")["ucm2"], io.from_ucm2(scene, tmp_path / "a.mat")
    altitudes = np.unique(io.to_higra(h)[1])
    assert altitudes.max() > contours.max() == 1
    for altitude, threshold in zip(altitudes, np.unique(contours), strict=True):
        expected = label(contours <= threshold, connectivity=2)[1::2, 1::2]
        assert same_partition(expected, h.cut(altitude=altitude).graph["labels"])
        assert same_partition(expected, back.cut(altitude=threshold).graph["labels"])
    np.testing.assert_array_equal(io.to_ucm2(back), contours)


def test_a_ucm2_replaces_other_data_only_if_asked(tree, tmp_path):
    savemat(tmp_path / "a.mat", {"groundTruth": 1})
    with pytest.raises(DatasetError, match="overwrite="):
        io.to_ucm2(tree, tmp_path / "a.mat")
    assert "groundTruth" in loadmat(tmp_path / "a.mat")
    io.to_ucm2(tree, tmp_path / "a.mat", overwrite=True)
    assert loadmat(tmp_path / "a.mat")["ucm2"].max() == 1


def row_of_four(altitudes):
    return saltree.from_merges(noise((1, 4)), [[0, 1, 2, 3]], [[0, 1], [4, 2], [5, 3]], altitudes)


@pytest.mark.parametrize(
    ("altitudes", "strengths"),
    [
        ([0.1, 0.2, 0.5], [0.1, 0.2, 0.5]),
        ([20, 10, 80], [0.25, 0.25, 1]),
        ([0, 0, 0], [1e-9] * 3),
        ([0, 1e-12, 1], [5e-13, 1e-12, 1]),
        ([-3, -1, 1], [1e-9, 0.5, 1]),
    ],
)
def test_a_ucm2_lies_in_0_to_1_and_keeps_every_leaf(altitudes, strengths):
    contours = io.to_ucm2(row_of_four(altitudes))
    assert contours[1, 2:-1:2].tolist() == strengths
    assert len(io.from_ucm2(noise((1, 4)), contours).leaves) == 4


def check_scipy_cuts(h):
    linkage = io.to_linkage(h)
    assert scipy_hierarchy.is_valid_linkage(linkage)
    leaf = np.searchsorted(h.leaves, h.labels)
    for k in range(1, len(h.leaves) + 1):
        ours = h.cut(k).graph["labels"]
        assert same_partition(scipy_hierarchy.cut_tree(linkage, k)[leaf, 0], ours)
        assert same_partition(scipy_hierarchy.fcluster(linkage, k, "maxclust")[leaf], ours)


@given(trees(reduced=False).filter(lambda h: len(h) > 3))
def test_scipy_gives_every_cut_of_a_random_tree(h):
    check_scipy_cuts(h)


@pytest.mark.parametrize("altitudes", [[0, 0, 0], [5, 5, 5], [3, 2, 1], [-2, -2, 1], [-0.0] * 3])
def test_scipy_gives_every_cut_where_altitudes_tie_or_fall(altitudes):
    check_scipy_cuts(row_of_four(altitudes))


def test_scipy_gives_every_cut_of_a_photo(photo):
    check_scipy_cuts(saltree.bpt(photo, 25))


def test_a_linkage_keeps_altitudes_that_rise():
    assert io.to_linkage(row_of_four([0, 2.5, 70]))[:, 2].tolist() == [0, 2.5, 70]


def test_bad_ucm2_files_are_named(scene, tmp_path):
    path = tmp_path / "a.mat"
    for variables, cause in [({"x": 1}, "no variable named ucm2"), ({"ucm2": 1}, "has shape")]:
        savemat(path, variables)
        with pytest.raises(FormatError, match=cause):
            io.from_ucm2(scene, path)
    path.write_text("words")
    with pytest.raises(FormatError, match=r"a\.mat is not a MATLAB file"):
        io.from_ucm2(scene, path)


def test_nested_partitions_come_back_as_cuts():
    fine = np.random.default_rng(0).integers(0, 24, (10, 12))
    given = [fine // 4 + 7, fine, fine // 12, fine // 4]
    h = io.from_partitions(noise((10, 12)), given)
    h.validate()
    for altitude, index in enumerate([1, 0, 3, 2]):
        assert same_partition(given[index], h.cut(altitude=altitude).graph["labels"])
    assert same_partition(given[0], h.levels([24, 6, 2]).cut(level=1).graph["labels"])


def test_partitions_that_cross_are_refused_with_the_place():
    with pytest.raises(HierarchyError) as caught:
        io.from_partitions(noise((1, 4)), [[[8, 8, 9, 9]], [[1, 2, 2, 3]]])
    assert "label 2 of partition 1 meets two regions of partition 0" in str(caught.value)
    assert "label 8 at (0, 1) and label 9 at (0, 2)" in str(caught.value)


def component_tree(kind, gray):
    if kind == "shapes":
        return hg.component_tree_tree_of_shapes_image2d(gray)
    build = hg.component_tree_max_tree if kind == "max" else hg.component_tree_min_tree
    return build(hg.get_4_adjacency_graph(gray.shape), gray)


def components_of(h):
    """Return the altitude of each component, by its pixels."""
    altitude = dict(h.nodes(data="altitude"))
    tops = [h.root, *(node for above, node in h.tree.edges if altitude[node] != altitude[above])]
    return {h.mask(node).tobytes(): altitude[node] for node in tops}


@pytest.mark.parametrize("kind", ["max", "min", "shapes"])
@pytest.mark.parametrize("seed", range(4))
def test_components_come_in_as_regions_with_their_altitudes(kind, seed):
    gray = noise((7, 8), seed, levels=9)[..., 0].copy()
    theirs, altitudes = component_tree(kind, gray)
    masks = hg.accumulate_sequential(theirs, np.eye(gray.size, dtype=int), hg.Accumulators.sum) > 0
    expected = {mask.tobytes(): altitude for mask, altitude in zip(masks, altitudes, strict=True)}
    h = io.from_higra(gray, theirs, altitudes)
    h.validate()
    np.testing.assert_array_equal(saltree.paint(h, "altitude", "leaves"), gray)
    assert len(h.leaves) == len(np.unique(theirs.parents()[: gray.size]))
    assert {mask.tobytes() for mask in masks[gray.size :]} <= {h.mask(n).tobytes() for n in h}
    for count in (1, 2, 6):
        main = io.from_higra(gray, theirs, altitudes, count)
        main.validate()
        assert len(main.leaves) == len(io.from_higra(gray, theirs, n_regions=count).leaves) == count
        assert components_of(main).keys() <= expected.keys()
        if kind != "shapes":  # whose root may have no pixels, and a shape its grandparent's value
            assert len(components_of(main)) == count
            assert components_of(main).items() <= expected.items()


@pytest.mark.parametrize("kind", ["max", "min", "shapes"])
def test_the_main_components_of_a_noisy_picture_are_its_objects(kind):
    squares = np.zeros((40, 100), int)
    for k in range(5):
        squares[10 : 18 + 2 * k, 20 * k + 2 : 20 * k + 14] = k + 1
    gray = (60 + 120 * (squares > 0) + noise(squares.shape)[..., 0] // 12).astype(np.uint8)
    gray = 255 - gray if kind == "min" else gray
    h = io.from_higra(gray, *component_tree(kind, gray), n_regions=20)
    masks = [h.mask(node) for node in h]
    for square in (squares == k + 1 for k in range(5)):
        assert max((mask & square).sum() / (mask | square).sum() for mask in masks) > 0.9


def test_higra_cuts_a_tree_of_negative_altitudes():
    gray = noise((6, 8))[..., 0].copy()
    h = io.from_higra(gray, *hg.component_tree_max_tree(hg.get_4_adjacency_graph((6, 8)), gray))
    h = h.reorder(-saltree.Regions(h)["altitude"])
    theirs, altitudes = io.to_higra(h)
    explorer = hg.HorizontalCutExplorer(theirs, altitudes)
    merges = saltree.Regions(h)["altitude"][len(h.leaves) :]
    for altitude in np.unique(merges):
        cut = explorer.horizontal_cut_from_altitude(altitude - merges.min())
        by_leaf = cut.labelisation_leaves(theirs, hg.UndirectedGraph(len(h.leaves)))
        assert same_partition(by_leaf[h.labels], h.cut(altitude=altitude).graph["labels"])


def test_a_higra_tree_of_the_transposed_picture_is_refused():
    gray, pixels = noise((6, 8))[..., 0].copy(), hg.get_4_adjacency_graph((6, 8))
    for theirs in [
        hg.component_tree_max_tree(pixels, gray),
        hg.component_tree_tree_of_shapes_image2d(gray),
        hg.bpt_canonical(pixels, hg.weight_graph(pixels, gray, hg.WeightFunction.L1)),
    ]:
        assert io.from_higra(gray, *theirs).image_shape == (6, 8)
        with pytest.raises(FormatError, match=r"\(6, 8\); the image has \(8, 6\)"):
            io.from_higra(gray.T, *theirs)
