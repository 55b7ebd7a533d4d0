import numpy as np
import pytest
from hypothesis import given

import saltree
from saltree import score
from saltree.cues import SOH, GlobalContrast, LocalContrast
from saltree.graph import regions
from tests import reference
from tests.pictures import trees


@given(trees(reduced=False))
def test_scores_are_those_of_the_equations(tree):
    for h in (tree, tree.levels(3, coarsest=2)):
        slow = reference.Vilaplana(h)
        for cue, formula in [
            (LocalContrast("mean"), slow.local),
            (GlobalContrast("mean"), slow.global_),
            (SOH("mean"), slow.soh),
        ]:
            np.testing.assert_allclose(score(h, cue), [formula(n) for n in sorted(h)], atol=1e-3)


def test_blocks_of_pairs_do_not_change_the_result(tree, monkeypatch):
    whole = score(tree, SOH())
    monkeypatch.setattr(regions, "_PAIRS_PER_BLOCK", 50)
    np.testing.assert_array_equal(score(tree, SOH()), whole)


def test_an_edited_area_changes_each_peers_term(tree):
    slow, before = reference.Vilaplana(tree), score(tree, GlobalContrast("mean"))
    tree.nodes[4]["area"] *= 3
    gain = [2 * slow.term(n, 4, 4) if 4 in slow.peers[n] else 0 for n in sorted(tree)]
    np.testing.assert_allclose(score(tree, GlobalContrast("mean")) - before, gain, atol=1e-4)


def test_an_edited_border_changes_the_prior(tree):
    before, data = score(tree, SOH()), tree.nodes[4]
    data["border"] += data["perimeter"] / 2
    assert score(tree, SOH())[4] == pytest.approx(before[4] / np.e)


def test_a_removed_edge_drops_its_term(tree):
    before = score(tree, LocalContrast("mean"))
    u, v, length = next(iter(tree.cut(12).edges(data="boundary")))
    tree.remove_edge(u, v)
    term = length * np.linalg.norm(np.subtract(tree.nodes[u]["lab"], tree.nodes[v]["lab"]))
    loss = np.zeros(len(tree))
    loss[[u, v]] = [term / tree.nodes[n]["perimeter"] for n in (u, v)]
    np.testing.assert_allclose(before - score(tree, LocalContrast("mean")), loss, atol=1e-12)


def test_a_users_distance_and_prior_replace_the_built_in_ones(tree):
    def distance(a, b):
        return np.linalg.norm(np.subtract(a.lab, b.lab))

    own = SOH(distance, boundary=lambda region: np.exp(-2 * region.border / region.perimeter))
    np.testing.assert_allclose(score(tree, own), score(tree, SOH("mean")))


def test_inner_nodes_have_neighbors_even_if_only_leaves_have_edges(scene):
    def contact(region):
        return sum(region.edge(other)["boundary"] * other.node for other in region.neighbors)

    for cue in (LocalContrast(), contact):
        lean, full = (saltree.bpt(scene, adjacency=scope) for scope in ("leaves", "all"))
        np.testing.assert_allclose(score(lean, cue), score(full, cue))
