import higra as hg
import numpy as np
import pytest

import saltree
from saltree.errors import HierarchyError, OptionError
from saltree.metrics import match_regions
from tests.pictures import noise
from tests.reference import same_partition


@pytest.mark.parametrize("how", ["mean", "min", "max"])
@pytest.mark.parametrize("seed", range(3))
def test_combining_agrees_with_higra(how, seed):
    shape, random = (6, 7), np.random.default_rng(seed)
    pixels = hg.get_4_adjacency_graph(shape)
    theirs = [hg.bpt_canonical(pixels, random.random(pixels.num_edges())) for _ in range(3)]
    contours = getattr(np, how)([hg.saliency(*each) for each in theirs], axis=0)
    expected = hg.quasi_flat_zone_hierarchy(pixels, contours)
    trees = [saltree.io.from_higra(noise(shape), *each) for each in theirs]
    h = saltree.combine(trees, how, values="altitude")
    h.validate()
    for altitude in np.unique(contours):
        labels = hg.labelisation_horizontal_cut_from_threshold(*expected, altitude)
        assert same_partition(labels, h.cut(altitude=altitude).graph["labels"])


def test_by_default_only_the_order_of_merges_counts(tree):
    upended = tree.copy()
    saltree.score(upended, -np.arange(len(tree)), "altitude")
    h = saltree.combine([tree, upended])
    assert set(h.tree.edges) == set(tree.tree.edges)
    assert h.nodes[h.root - 2]["altitude"] == pytest.approx(np.log(12 / 3))


def test_other_leaves_are_matched_to_those_of_the_first_tree():
    row = noise((1, 9))
    a = saltree.from_merges(row, [[0, 0, 0, 1, 1, 1, 2, 2, 2]], [[0, 1], [2, 3]], [1, 2])
    b = saltree.from_merges(row, [[0, 0, 0, 0, 1, 1, 1, 1, 1]], [[0, 1]], [7])
    h = saltree.combine([a, b], values="altitude")
    np.testing.assert_array_equal(h.labels, a.labels)
    assert (set(h.tree[3]), h.nodes[3]["altitude"], h.nodes[4]["altitude"]) == ({1, 2}, 1, 4)


def test_trees_of_other_builders_and_working_sizes_combine(scene):
    a = saltree.bpt(scene, 40, working_size=30, layers={"red": scene[..., 0]}).prune(30)
    h = saltree.combine([a, saltree.bpt(scene, 50, cost="area")], n_regions=20)
    h.validate()
    assert (len(h.leaves), list(h.picture.layers)) == (20, ["red"])


def test_what_cannot_be_combined_is_named(tree, stack):
    for trees, cause in [
        (tree, "a list of merge trees"),
        ([], "a list of merge trees"),
        ([tree, stack], "this is a stack"),
        ([tree, tree.subtree(15)], "subtree"),
        ([tree, saltree.bpt(noise((5, 6)))], r"\(48, 64\) and \(5, 6\)"),
    ]:
        with pytest.raises(HierarchyError, match=cause):
            saltree.combine(trees)
    with pytest.raises(OptionError, match="how must be"):
        saltree.combine([tree, tree], "sum")


def test_the_first_tree_keeps_what_its_network_gave():
    photo = saltree.demo_photo()[::3, ::3]
    closer = saltree.look_closer(saltree.object_tree(photo, 30), photo, (70, 100, 110, 140))
    h = saltree.combine([closer, closer])
    for name in ("looks", "decoder", "weights_of"):
        assert h.graph[name] == closer.graph[name]
    for name in ("decoder_saliency", "embedding", "compact"):
        ours, theirs = (saltree.Regions(each)[name] for each in (h, closer))
        np.testing.assert_allclose(ours, theirs, atol=1e-4)
    assert h.size() == closer.size()
    for u, v, edge in closer.edges(data=True):
        assert h.edges[u, v] == pytest.approx(edge)
    np.testing.assert_allclose(saltree.saliency(h), saltree.saliency(closer), atol=0.02)

    top = saltree.combine([closer.prune(20), saltree.bpt(photo, 9)], n_regions=5)
    assert top.nodes[top.root]["compact"] == pytest.approx(h.nodes[h.root]["compact"], abs=1e-4)


@pytest.mark.parametrize("step", [match_regions, lambda *trees: saltree.combine(trees)])
def test_only_versions_of_one_picture_go_together(step):
    photo = saltree.demo_photo()[::2, ::2]
    h = saltree.bpt(photo, 5)
    for version, size in [(photo, 61), (photo // 3, 150), (photo[..., 1], None)]:
        other = saltree.bpt(version, 5, working_size=size, auto_exposure=False)
        step(h, other)
        step(other, h)
    for picture in (photo[::-1], np.zeros_like(photo)):
        with pytest.raises(HierarchyError, match="their pixels differ"):
            step(h, saltree.bpt(picture, 5, working_size=100))
