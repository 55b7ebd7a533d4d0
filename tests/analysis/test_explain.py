import networkx as nx
import numpy as np
import pytest

import saltree
from saltree.errors import HierarchyError
from tests import pictures

SETUPS = [
    *((model, None, fusion) for model in ("soh", "hp") for fusion in ("mean", "max", "bp", "lbp")),
    ("logistic", None, "mean"),
    ("logistic", None, "lbp"),
    ("logistic", "bpt", "mean"),
    ("soh", "pyramid", "bp"),
]


def total(why):
    return sum(term.contribution for term in why.terms) + why.elsewhere + why.offset


@pytest.mark.parametrize(("model", "hierarchy", "fusion"), SETUPS)
def test_the_terms_add_up_to_the_map(photo, model, hierarchy, fusion):
    options = {"fusion": fusion, "working_size": 70, "return_graph": True}
    result, h = saltree.saliency(photo, model, hierarchy, **options)
    for pixel in np.random.default_rng(0).integers(0, result.shape, (12, 2)).tolist():
        why = saltree.explain(h, pixel=pixel, guide=photo)
        assert total(why) == pytest.approx(result[tuple(pixel)], abs=1e-5)
        assert (why.elsewhere != 0) == (fusion in ("bp", "lbp"))
    for node in (0, len(h) // 2, h.root):
        assert total(saltree.explain(h, node)) == pytest.approx(h.nodes[node]["saliency"], abs=1e-6)


def test_the_terms_are_the_path_with_its_factors(scene):
    _, h = saltree.saliency(scene, "soh", return_graph=True)
    why = saltree.explain(h, pixel=(24, 32))
    leaf = h.region_at(24, 32)
    assert [term.node for term in why.terms] == [leaf, *sorted(nx.ancestors(h.tree, leaf))]
    assert all(t.score == pytest.approx(np.prod(list(t.factors.values()))) for t in why.terms)
    assert "global_contrast" in str(why).splitlines()[0]


def test_others_are_the_regions_off_the_path_that_matter_most(scene):
    h = saltree.models.soh(saltree.bpt(scene, 20), fusion="lbp", stretch=False)
    why = saltree.explain(h, 0)
    parts = {}
    for node in set(h) - {term.node for term in why.terms}:
        alone = {each: h.nodes[node]["soh"] * (each == node) for each in h}
        saltree.fuse(copy := h.copy(), alone, "lbp", stretch=False)
        parts[node] = copy.nodes[0]["saliency"]
    assert [term.node for term in why.others] == sorted(parts, key=parts.get, reverse=True)[:10]
    for term in why.others:
        share = term.contribution / why.elsewhere
        assert share == pytest.approx(parts[term.node] / sum(parts.values()), rel=1e-4)


def test_a_read_is_explained_as_its_graph(scene):
    _, h = saltree.saliency(scene, "soh", return_graph=True)
    assert saltree.explain(saltree.Regions(h), pixel=(3, 4)) == saltree.explain(h, pixel=(3, 4))


def test_a_flat_picture_is_explained_as_zero():
    _, h = saltree.saliency(np.ones((9, 9)), "logistic", return_graph=True)
    assert total(saltree.explain(h, pixel=(1, 1))) == 0


def test_an_unscored_or_changed_graph_is_refused(tree):
    with pytest.raises(HierarchyError, match="no model has scored"):
        saltree.explain(tree, 0)
    saltree.models.soh(tree).nodes[0]["soh"] += 5
    with pytest.raises(HierarchyError, match="changed after it was scored"):
        saltree.explain(tree, 0)


def test_scoring_again_leaves_no_stale_factors():
    h = saltree.models.soh(saltree.bpt(pictures.scene()[0]))
    saltree.models.soh(h, cue="area")
    assert list(saltree.explain(h, 0).terms[0].factors) == ["area"]
