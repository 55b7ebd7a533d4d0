import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import saltree
from saltree.errors import OptionError
from tests import pictures, reference
from tests.pictures import pyramids


def layer_masks(h):
    layers = [h.cut(level=level).graph["labels"] for level in range(h.nodes[h.root]["level"] + 1)]
    return {node: layers[level] == node for node, level in h.nodes(data="level")}


@given(pyramids())
def test_a_pyramid_describes_each_levels_own_pixels(h):
    h.validate()
    masks, steps = layer_masks(h), reference.partitions(h)
    assert reference.stored_adjacency(h) == reference.adjacency(masks, steps)
    for node, mask in masks.items():
        np.testing.assert_array_equal(h.mask(node), mask)
        for name, value in reference.geometry(mask).items():
            assert h.nodes[node][name] == pytest.approx(value), name
    for parent, child, fraction in h.tree.edges(data="fraction"):
        shares = {n: masks[n][masks[child]].mean() for n in steps[h.nodes[parent]["level"]]}
        assert fraction == pytest.approx(shares[parent]) == max(shares.values())


@given(pyramids(), st.sampled_from([("mean", np.nanmean), ("max", np.nanmax)]))
def test_pooling_and_painting_use_each_levels_own_labels(h, reduction):
    (how, reduce), masks = reduction, layer_masks(h)
    values = np.random.default_rng(0).random(h.image_shape)
    pooled = saltree.pool(h, values, how)
    np.testing.assert_allclose(pooled, [reduce(values[masks[node]]) for node in sorted(h)])
    layers = [np.where(masks[node], pooled[node], np.nan) for node in sorted(h)[:-1]]
    np.testing.assert_allclose(saltree.paint(h, pooled, how), reduce(layers, axis=0), atol=1e-6)


def test_steps_for_merge_trees_say_so(scene):
    with pytest.raises(OptionError, match="needs a merge tree; this is a pyramid"):
        saltree.saliency(scene, "hp", "pyramid")


@pytest.mark.parametrize(
    "options", [{"n_layers": 0}, {"step": 2}, {"k": []}, {"k": -1}, {"segmenter": "snic"}]
)
def test_bad_options_are_refused(options):
    with pytest.raises(OptionError, match=next(iter(options))):
        saltree.pyramid(pictures.noise((8, 8)), **options)
