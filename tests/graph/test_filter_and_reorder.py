import higra as hg
import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import saltree
from saltree import io
from saltree.errors import HierarchyError, StructureError
from saltree.graph.operations.truth import true_shares, write_truth
from saltree.image.masks import Mask
from tests import pictures, reference
from tests.pictures import noise, random_tree, trees
from tests.reference import same_partition

SEEDS = st.integers(0, 2**16)


@st.composite
def any_trees(draw):
    """Built trees, trees of regions that need not touch, and parts of them with gaps in the ids."""
    h = draw(trees(adjacency=("all", "leaves")) | st.builds(random_tree, SEEDS, st.just((3, 5))))
    node = draw(st.sampled_from(sorted(h, reverse=True)))
    return draw(st.sampled_from([h, h, h.prune(below=[node]), h.subtree(node)]))


def check_against_pixels(h):
    h.validate()
    masks = reference.masks(h)
    for node, mask in masks.items():
        for name, value in reference.geometry(mask).items():
            assert h.nodes[node][name] == pytest.approx(value)
    lab = saltree.Regions(h)["lab"]
    np.testing.assert_allclose(lab, saltree.pool(h, h.picture.lab), atol=1e-4)
    steps = reference.partitions(h)[: None if h.graph["adjacency"] == "all" else 1]
    assert reference.stored_adjacency(h) == reference.adjacency(masks, steps)
    for u, v in reference.stored_adjacency(h):
        distance = np.linalg.norm(np.subtract(h.nodes[u]["lab"], h.nodes[v]["lab"]))
        assert h.edges[u, v]["weight"] == pytest.approx(np.exp(-(distance**2) / 100))
    return masks


@given(any_trees(), SEEDS, st.sampled_from([0.6, 0.9]))
def test_a_filtered_tree_is_whole_and_its_regions_only_grow(h, seed, share):
    keep = dict(zip(h, np.random.default_rng(seed).random(len(h)) < share, strict=True))
    filtered = h.filter(keep)
    masks = check_against_pixels(filtered)
    gone = {node for node in h if not keep[node] and node != h.root}
    gone |= {part for node in gone for part in nx.descendants(h.tree, node)}
    lone = {node for node in h if len(set(h.tree[node]) - gone) == 1}
    assert set(filtered) == set(h) - gone - lone
    assert all(masks[node][h.mask(node)].all() for node in filtered)
    np.testing.assert_array_equal(masks[filtered.root], h.mask(h.root))


@given(any_trees(), st.data())
def test_dropping_both_children_is_pruning(h, data):
    tips = data.draw(st.lists(st.sampled_from(sorted(h)), max_size=2))
    filtered = h.filter(lambda region: region.parent is None or region.parent.node not in tips)
    assert nx.utils.graphs_equal(filtered, h.prune(below=tips))


@pytest.mark.parametrize("seed", range(10))
def test_filtering_agrees_with_higra(seed):
    shape, random = (8, 9), np.random.default_rng(seed)
    pixels = hg.get_4_adjacency_graph(shape)
    gaps = random.random(pixels.num_edges())
    theirs, altitudes = hg.bpt_canonical(pixels, gaps)
    h = io.from_higra(noise(shape), theirs, altitudes)
    for u, v, gap in zip(*pixels.edge_list(), gaps, strict=True):
        h.edges[u, v]["weight"] = 1 - gap
    keep = hg.attribute_area(theirs) >= 2 + seed if seed % 2 else random.random(len(h)) < 0.93
    keep[-1] = True
    filtered = h.filter(keep)

    stays = hg.propagate_sequential_and_accumulate(theirs, keep * 1, hg.Accumulators.min)
    loses_child = hg.accumulate_parallel(theirs, stays, hg.Accumulators.min) == 0
    expected = hg.filter_non_relevant_node_from_tree(
        theirs, altitudes.copy(), lambda *_: loses_child
    )
    assert len(filtered.leaves) < len(h.leaves)
    for altitude in np.unique(altitudes):
        labels = hg.labelisation_horizontal_cut_from_threshold(*expected, altitude)
        assert same_partition(labels, filtered.cut(altitude=altitude).graph["labels"])


@given(any_trees(), SEEDS)
def test_a_reordered_tree_is_whole_and_has_the_same_regions(h, seed):
    reordered = h.reorder(np.random.default_rng(seed).integers(-3, 9, len(h)))
    masks, source = check_against_pixels(reordered), dict(reordered.nodes(data="source"))
    assert {(source[u], source[v]) for u, v in reordered.tree.edges} == set(h.tree.edges)
    assert all(np.array_equal(masks[node], h.mask(source[node])) for node in reordered)
    assert all(source[leaf] == leaf for leaf in h.leaves)
    merges = [reordered.nodes[n]["altitude"] for n in sorted(set(reordered) - set(h.leaves))]
    assert merges == sorted(merges)


@pytest.mark.parametrize("seed", range(8))
def test_reordering_agrees_with_higra(seed):
    h = random_tree(seed)
    theirs = io.to_higra(h)[0]
    values = np.random.default_rng(seed).random(len(h)) * hg.attribute_area(theirs)
    expected, reordered = hg.tree_monotonic_regression(theirs, values, "max"), h.reorder(values)
    expected_merges = np.where(np.arange(len(h)) < len(h.leaves), 0, expected)
    theirs, _, source = hg.sort_hierarchy_with_altitudes(theirs, expected_merges)
    regions = saltree.Regions(reordered)
    np.testing.assert_array_equal(regions["altitude"], expected[source])
    np.testing.assert_array_equal(regions["source"], source)
    np.testing.assert_array_equal(regions.parent[:-1], theirs.parents()[:-1])


def test_leaves_need_no_value_to_reorder_by():
    h = saltree.from_merges(noise((1, 4)), [[0, 1, 2, 3]], [[0, 1], [2, 3], [4, 5]])
    regions = saltree.Regions(h.reorder({4: -1, 5: -3, 6: -2}))
    assert regions["altitude"].tolist() == [0, 0, 0, 0, -3, -1, -1]
    assert regions["source"].tolist() == [0, 1, 2, 3, 5, 4, 6]


def test_edits_and_additions_stay():
    h = saltree.from_merges(
        noise((1, 6)), [[0, 1, 2, 3, 4, 5]], [[0, 1], [2, 3], [4, 5], [6, 7], [8, 9]]
    )
    h.add_edges_from([("sky", 7), ("sky", 5), (0, 8), (11, 6)], kind="own")
    nx.set_node_attributes(h, {node: f"was {node}" for node in h}, "note")
    h.edges[0, 1]["weight"] = h.edges[3, 4]["weight"] = h.edges[2, 7]["weight"] = 7
    h.edges[3, 4]["note"] = "mine"
    h.remove_edge(2, 6)

    filtered = h.filter(lambda region: region.node != 5)
    assert set(filtered) == set(h) - {5, 8}
    assert all(note == f"was {node}" for node, note in filtered.nodes(data="note"))
    assert (set(filtered["sky"]), set(filtered[11])) == ({7}, {6})
    assert (filtered.nodes[3]["label"], filtered.nodes[4]["label"]) == (3, None)
    assert filtered.edges[0, 1]["weight"] == filtered.edges[2, 7]["weight"] == 7
    assert filtered.edges[3, 4]["weight"] <= 1
    assert filtered.edges[3, 4]["note"] == "mine"
    assert not filtered.has_edge(2, 6)

    reordered = h.reorder({8: 1, 6: 2, 7: 3, 9: 4, 10: 5})
    named = nx.relabel_nodes(nx.Graph(reordered), lambda n: reordered.nodes[n].get("source", n))
    assert dict(named.nodes(data="note")) == dict(h.nodes(data="note"))
    assert all(named.edges[u, v] == h.edges[u, v] for u, v in [(0, 8), (11, 6), (3, 4), (2, 7)])
    assert not named.has_edge(2, 6)


def test_new_ids_pass_over_the_users_nodes(tree):
    pruned = tree.filter(lambda region: region.area > 150)
    pruned.add_node(taken := min(set(range(max(pruned.leaves), 30)) - set(pruned)), mine=True)
    reordered = pruned.reorder("area")
    reordered.validate()
    assert (len(reordered), reordered.nodes[taken]) == (len(pruned), {"mine": True})


@pytest.fixture(scope="module")
def scored():
    picture = pictures.scene()[0]
    h = saltree.object_tree(picture, 40, layers={"depth": picture[..., 0] / 255})
    return saltree.saliency(h, return_graph=True)[1]


CHANGES = {
    "filter": lambda h: h.filter(lambda region: region.area >= 60),
    "reorder": lambda h: h.reorder("area"),
}


@pytest.mark.parametrize("change", CHANGES.values(), ids=CHANGES)
def test_features_contours_and_true_shares_are_those_of_the_new_pixels(scored, change):
    h, truth = scored.copy(), np.random.default_rng(0).integers(0, 3, scored.image_shape)
    mask = Mask.read(truth, object_values=[1], ignore_values=[2])
    write_truth(saltree.Regions(h), mask)
    new = change(h)
    regions = saltree.Regions(new)
    for name in ("decoder_saliency", "embedding", "compact"):
        expected = saltree.pool(new, saltree.paint(h, name, "leaves"))
        np.testing.assert_allclose(regions[name], expected, atol=1e-4)
    assert regions["compact"].dtype == np.float32
    shares = regions["object_share"], regions["counted_share"]
    np.testing.assert_allclose(shares, true_shares(regions, mask))

    inside = {node: set(np.unique(h.labels[new.mask(node)])) for node in new}
    for (u, v), length in reference.stored_adjacency(new).items():
        parts = [h.edges[a, b] for a in inside[u] for b in inside[v] if h.has_edge(a, b)]
        contour = sum(part["contour"] * part["boundary"] for part in parts) / length
        assert new.edges[u, v]["contour"] == pytest.approx(contour)
        assert new.edges[u, v]["weight"] == pytest.approx(np.exp(-10 * contour))


@pytest.mark.parametrize("change", CHANGES.values(), ids=CHANGES)
def test_scores_stay_but_no_record_claims_that_the_new_tree_gave_them(scored, change):
    new = change(scored)
    assert {"builder", "fusion"} & (scored.graph.keys() - new.graph.keys()) == {"builder", "fusion"}
    leaf = new.leaves[0]
    why = saltree.explain(new, leaf)
    assert (why.scores, why.value) == ("saliency", scored.nodes[leaf]["saliency"])


@pytest.mark.parametrize("change", CHANGES.values(), ids=CHANGES)
def test_every_step_takes_the_new_tree(scored, change, tmp_path):
    new, truth = change(scored), pictures.scene()[1] > 0
    for model in ("compact", "boosted", "soh", "hp"):
        saliency = saltree.saliency(new, model)
        assert saliency[truth].mean() > saliency[~truth].mean() + 0.2
    assert saltree.select(new, [(24, 32, True)])[24, 32]
    depth = saltree.score(new, saltree.cues.Layer("depth"))
    np.testing.assert_allclose(depth, saltree.pool(new, pictures.scene()[0][..., 0] / 255), 1e-5)

    saltree.save(new, tmp_path / "new.saltree")
    loaded = saltree.load(tmp_path / "new.saltree")
    np.testing.assert_allclose(saltree.saliency(loaded), saltree.saliency(new), atol=1e-6)
    saltree.export(new, tmp_path / "new.graphml")
    assert nx.read_graphml(tmp_path / "new.graphml").size() == new.size()
    assert io.to_higra(new)[0].num_leaves() == len(new.leaves)
    saltree.inspect(new, tmp_path / "new.html")
    assert (tmp_path / "new.html").stat().st_size > 10_000


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda h: h.filter("area"), "keep must be True or False, but is .* for node 0"),
        (lambda h: h.filter({0: False}), "keep has no value for node 1"),
        (lambda h: h.filter(np.ones(3, bool)), "each of 23 nodes"),
        (lambda h: h.reorder({12: 1}), "no value for node 13"),
        (lambda h: h.reorder("lab"), "got vectors"),
        (lambda h: h.reorder(np.full(23, np.inf)), "finite"),
    ],
)
def test_values_that_do_not_fit_are_named(tree, call, cause):
    with pytest.raises(HierarchyError, match=cause):
        call(tree)


@pytest.mark.parametrize("change", CHANGES.values(), ids=CHANGES)
def test_other_structures_are_refused(stack, scene, change):
    for h in (stack, saltree.pyramid(scene)):
        with pytest.raises(StructureError, match=f"needs a merge tree; this is a {h.structure}"):
            change(h)
