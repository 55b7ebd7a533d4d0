"""The library's features are what their docstrings say, computed here from pixel masks."""

import inspect
import re

import networkx as nx
import numpy as np
import pytest

import saltree
from saltree import cues
from saltree.errors import CueError
from tests import reference

NAMED = [
    cues.Shape(),
    cues.Appearance(),
    cues.RangeContrast(),
    cues.BorderLikeness(),
    cues.ColorSpread(),
    cues.BoundaryConnectivity(),
    cues.Context("area"),
]


@pytest.mark.parametrize("cue", NAMED, ids=lambda cue: type(cue).__name__)
def test_help_defines_each_feature_once(cue):
    terms = re.findall(r"^(``.*``)\n    \S", inspect.getdoc(type(cue)), re.MULTILINE)
    assert sorted(re.findall("``(.+?)``", " ".join(terms))) == sorted(cue.names)


def assert_features(cue, tree, row, expected):
    table = cue.table(saltree.Regions(tree))
    found = {name: np.broadcast_to(table[name], len(tree))[row] for name in expected}
    assert found == pytest.approx(expected, rel=1e-3, abs=1e-5)


def gradient(lab, reach):
    wide, n = np.pad(lab, ((reach,) * 2, (reach,) * 2, (0, 0)), "edge"), 2 * reach
    down, across = (wide[n:] - wide[:-n])[:, reach:-reach], (wide[:, n:] - wide[:, :-n])
    return down, across[reach:-reach]


def strength(lab, reach):
    return np.sqrt(sum(np.square(part).sum(axis=2) for part in gradient(lab, reach)))


def test_depth_counts_the_root_in_any_structure(tree, stack):
    for h in (tree, stack):
        expected = [1 + len(nx.ancestors(h.tree, node)) for node in sorted(h)]
        assert cues.Shape().table(saltree.Regions(h))["depth"].tolist() == expected


@pytest.mark.parametrize("node", [2, 15])
def test_appearance(tree, node):
    mask, lab = reference.masks(tree)[node], tree.picture.lab
    fine, coarse = strength(lab, 1), strength(lab, 3)
    u, v = (abs(part[..., 0][mask]) for part in gradient(lab, 1))
    strong, upright = u + v > 1.5, np.arctan2(u, v) <= np.pi / 8
    expected = {
        "peak_gradient": fine[mask].max(),
        "sharpness": (np.mean(fine[mask] ** 2) + 1) / (np.mean(coarse[mask] ** 2) + 4),
        "smoothness": np.mean(~strong),
        "gradient_over_image": fine[mask].mean() - fine.mean(),
        "upright_edges": (np.mean(strong & upright) + 0.01) / (strong.mean() + 0.04),
    }
    assert_features(cues.Appearance(), tree, node, expected)


@pytest.mark.parametrize("node", [2, 15])
def test_comparisons_of_mean_colors(tree, node):
    regions = saltree.Regions(tree)
    lab, place, box = regions["lab"], regions.position, regions["bbox"][:12] / (48, 64, 48, 64)
    area, d = regions["area"][:12] / (48 * 64), np.linalg.norm(lab[:12] - lab[node], axis=1)
    near = area * np.exp(-np.square(place[:12] - place[node]).sum(axis=1) / 0.3**2)
    assert_features(cues.RangeContrast(), tree, node, {"mean_0.3": np.average(d, weights=near)})

    touches = box == (0, 0, 1, 1)
    top = touches[:, 0] * (1 + regions["border"][:12] / touches.sum(axis=1).clip(1))
    assert_features(cues.BorderLikeness(), tree, node, {"mean_top": np.average(d, weights=top)})

    like, x = area * np.exp(-(d**2) / 15**2), place[:12, 1]
    squares = (x - np.average(x, weights=like)) ** 2 + (box[:, 3] - box[:, 1]) ** 2 / 12
    expected = {"mean_amount": like.sum(), "mean_width": np.average(squares, weights=like)}
    assert_features(cues.ColorSpread(), tree, node, expected)


def test_connectivity(tree):
    masks, fine, cut = reference.masks(tree), strength(tree.picture.lab, 1), tree.cut(12)
    steps = nx.Graph()
    for u, v, length in cut.edges(data="boundary"):
        sides = [
            (values[1:] + values[:-1])[a[1:] & b[:-1] | b[1:] & a[:-1]] / 2
            for a, b, values in [(masks[u], masks[v], fine), (masks[u].T, masks[v].T, fine.T)]
        ]
        g = np.concatenate(sides).mean()
        d = np.linalg.norm(np.subtract(cut.nodes[u]["lab"], cut.nodes[v]["lab"]))
        steps.add_edge(u, v, weight=g**2 / 30 + 0.1, ease=length**0.5 * np.exp(-(d + g) / 10))
    longest = max(length for *_, length in cut.edges(data="boundary"))
    ease = nx.to_numpy_array(steps, range(12), weight="ease") / longest**0.5
    stop = 0.02 * ease.sum(axis=1) + 1e-5
    total = ease.sum(axis=1) + stop
    ends = np.linalg.solve(np.eye(12) - ease / total[:, None], np.diag(stop / total))
    for leaf in cut:
        far = nx.single_source_dijkstra_path_length(steps, leaf)
        span, border = (
            sum(np.exp(-((far[n] / 30) ** 2)) * cut.nodes[n][name] for n in cut)
            for name in ("area", "border")
        )
        expected = {
            "contour_to_top": min(far[n] for n in cut if masks[n][0].any()),
            "contour_span_30": span / fine.size,
            "contour_contact_30": border / span**0.5,
            "walk_to_bottom": sum(ends[leaf, n] for n in cut if masks[n][-1].any()),
        }
        assert_features(cues.BoundaryConnectivity(), tree, leaf, expected)


def test_names_fix_the_order_and_the_set_of_a_users_features(tree):
    class Mine(cues.Features):
        names = ("second", "first")

        def measure(self, regions):
            return {"first": 1, "second": 2}

    assert saltree.score(tree, Mine())[0].tolist() == [2, 1]
    Mine.names = ("first",)
    with pytest.raises(CueError, match="differ in 'second'"):
        saltree.score(tree, Mine())
