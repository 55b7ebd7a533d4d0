"""The page's numbers and colors, against those of Python."""

import json
import re
from importlib.util import find_spec

import networkx as nx
import numpy as np
import pytest
from matplotlib import colormaps
from playwright.sync_api import expect

import saltree
from saltree.models.shipped import MODELS
from tests import pictures
from tests.viz.inspector.pages import (
    MARKUP,
    at_pixel,
    chosen,
    colors_at,
    downloaded_picture,
    explained_pixel,
    press,
    table,
    view,
)

SHIPPED = [(name, {}) for name in MODELS if name != "none"]
CHANGED = [("soh", {"fusion": "max"}), ("hp", {"fusion": "lbp"}), ("logistic", {"fusion": "lbp"})]


def check_pixel(page, saliency, h, pixel, guide):
    page.mouse.click(*at_pixel(page, *pixel))
    pixel = explained_pixel(page)
    *lines, (_, total, _, _) = table(page)
    assert total == pytest.approx(saliency[pixel], abs=6e-5)
    assert sum(line[1] for line in lines) == pytest.approx(total, abs=5e-5 * (len(lines) + 1))
    why = saltree.explain(h, pixel=pixel, guide=guide)
    known = {f"node {term.node}": term.contribution for term in why.terms}
    known |= {"other regions": why.elsewhere, "offset": why.offset}
    ranked = [line for line in lines if "smaller" not in line[0]]
    assert [line[1] for line in ranked] == pytest.approx([known[x[0]] for x in ranked], abs=6e-5)
    assert all(np.diff([abs(line[1]) for line in ranked]) <= 0)
    return pixel


def check_cut(page, cut):
    labels, edges = page.evaluate(
        """() => {
          const { model, cut } = inspector.state, owners = model.owners(cut);
          const ids = [...model.atoms.values].map((atom) => model.ids[owners[atom]] ?? -1);
          const edges = model.adjacent(cut).map(([a, b]) => [model.ids[a], model.ids[b]]);
          return [ids, edges].map((each) => JSON.stringify(each));
        }"""
    )
    assert labels == str(cut.graph["labels"].ravel().tolist()).replace(" ", "")
    assert set(map(frozenset, json.loads(edges))) == set(map(frozenset, cut.edges))


@pytest.mark.parametrize(("model", "options"), SHIPPED + CHANGED, ids=str)
def test_a_pixel_has_the_value_of_the_map_and_its_rows_add_up(show, model, options):
    if model == "dino" and not find_spec("onnx"):
        pytest.skip("needs the extra deep")
    photo = saltree.demo_photo()  # above the working size, so that the map follows its edges
    saliency, h = saltree.saliency(photo, model, return_graph=True, **options)
    page = show(h, guide=photo)
    expect(page.locator("#views [aria-pressed=true]")).to_have_text("Map")
    rng = np.random.default_rng(0)
    edges = np.argwhere(saliency != saltree.render(h))
    pixels = [*rng.integers(0, saliency.shape, (4, 2)), *rng.permutation(edges)[:3]]
    for pixel in pixels:
        check_pixel(page, saliency, h, pixel, photo)
    everywhere = page.evaluate(
        "({ map, atoms } = inspector.state.model, [...atoms.values].map((a) => map.values[a]) + '')"
    )
    assert np.abs(np.array(everywhere.split(","), float) - saliency.ravel()).max() < 2e-6


def test_the_map_has_the_colors_of_its_legend(show, scored):
    page = show(scored)
    page.locator("#opacity").fill("100")
    pixels = np.random.default_rng(0).integers(0, scored.image_shape, (200, 2))
    values = saltree.render(scored)[tuple(pixels.T)]
    expected = colormaps["inferno"](0.04 + 0.96 * values, bytes=True)
    assert np.abs(colors_at(page, pixels) - expected).max() <= 6
    expect(page.locator("#legend .ends span")).to_have_text(["0", "1"])


def test_a_large_photo_is_sharp_and_its_pixels_are_exact(show):
    photo = np.kron(saltree.demo_photo(), np.ones((3, 4, 1), np.uint8))
    saliency, h = saltree.saliency(photo, "soh", return_graph=True)
    page = show(photo, model="soh")
    assert page.evaluate("inspector.state.model.photo.width") > 1900
    for pixel in np.random.default_rng(0).integers(0, saliency.shape, (4, 2)):
        assert np.abs(check_pixel(page, saliency, h, pixel, photo) - pixel).max() <= 5
    mask = downloaded_picture(page, "mask") > 0
    assert (mask & h.mask(chosen(page)[0])).sum() > 0.9 * mask.sum()


def test_folds_open_and_all_bars_have_one_scale(show, photo):
    h = saltree.saliency(photo, "soh", fusion="lbp", return_graph=True)[1]
    page = show(h, "#node=3")
    for button in page.locator("#explanation [aria-expanded]").all():
        button.click()
    *lines, (_, total, _, whole) = table(page)
    for _, amount, _, bar in lines:
        assert bar == pytest.approx(abs(amount) * whole / total, abs=0.1)
    start = [line[0] for line in lines].index("other regions")
    inner = lines[start + 1 : start + 12]
    others = [f"node {term.node}" for term in saltree.explain(h, 3).others]
    assert [line[0] for line in inner] == [*others, "the rest"]
    assert sum(line[1] for line in inner) == pytest.approx(lines[start][1], abs=6e-4)
    page.get_by_role("button", name=others[0], exact=True).click()
    expect(page.locator("#chosen")).to_have_text(others[0].title())


def test_a_dark_region_has_its_own_line_and_no_long_bar(show, scored):
    darkest = min(scored.leaves, key=lambda node: scored.nodes[node]["saliency"])
    page = show(scored, f"#node={darkest}")
    assert max(line[3] for line in table(page)) < 3
    line = page.locator(f"tbody[data-row='{darkest}']")
    expect(line).to_be_visible()
    expect(line).to_contain_text("boundary_prior")


def test_adjacency_shows_on_any_color_and_has_a_key(show, scored):
    page = show(scored, "#view=photo&cut=2&adjacency=true")
    expect(page.locator("#weights li").filter(visible=True)).to_have_count(4)
    across = page.evaluate(
        """() => {
          const { picture, state } = inspector;
          state.flush();
          const ends = state.model.members(state.cut).map((row) => state.model.position[row]);
          const [x, y] = picture.projection([0, 1].map((k) => (ends[0][k] + ends[1][k]) / 2));
          return [...picture.canvases[1].getContext("2d").getImageData(x - 4, y - 4, 9, 9).data];
        }"""
    )
    drawn = np.reshape(across, (-1, 4))
    greens = drawn[drawn[:, 3] > 200, 1]
    assert greens.min() < 60 < 200 < greens.max()


def test_a_cut_is_colored_on_its_own_scale(show, scored):
    page = show(scored, "#view=cut&cut=12&color=area")
    for count in (12, 13):
        areas = [scored.nodes[node]["area"] for node in scored.cut(count)]
        expect(page.locator("#legend .ends span")).to_have_text([str(min(areas)), str(max(areas))])
        press(page, "]")


def test_columns_of_like_names_and_many_categories_are_told_apart(show, scored):
    for node, data in scored.nodes.items():
        data.update({"vec": [node % 2, 5] if node else [], "vec[0]": 7, "kind": f"k{node % 25}"})
    page = show(scored)
    legends = {"vec[0]": ["7"], "vec[0] of vec": ["0", "1", "no value"]}
    for name, texts in (legends | {"kind": [f"k{k}" for k in range(25)]}).items():
        page.locator("#color").select_option(name)
        assert page.locator("#legend span, #legend li").all_inner_texts() == texts


def test_a_label_image_is_shown_with_its_names(show, scored):
    values = np.tile(np.repeat([-1, 0, 700], 100), (200, 1))
    named = np.array(["", "0", MARKUP])[values.clip(-1, 1) + 1]
    for labels in (saltree.LabelImage(values, {700: MARKUP}), named):
        page = show(scored, labels=labels)
        expect(page.locator("#view-legend li")).to_have_text(["0", MARKUP])
        none, zero, last = colors_at(page, [(99, 50), (99, 150), (99, 250)]).tolist()
        assert none[3] == 0 < zero[3] == last[3]
        assert zero != last
        page.mouse.move(*at_pixel(page, 99, 250))
        expect(page.locator("#picture .readout")).to_contain_text(MARKUP)


def test_a_click_chooses_the_best_proposal_there_or_the_next(show, scored):
    found = saltree.proposals(scored, 15)
    pixel = np.unravel_index(np.sum([each.mask for each in found], axis=0).argmax(), (200, 300))
    here = [each.nodes for each in found if each.mask[pixel]]
    page = show(scored, proposals=found)
    expect(page.locator("#view-legend li")).to_have_count(15)
    for nodes in here[:2]:
        page.mouse.click(*at_pixel(page, *pixel))
        assert chosen(page) == nodes
        press(page, "]")
    assert len(here) > 1


def test_a_cut_by_any_nodes_has_its_regions_and_edges(show, scored):
    nodes = set(scored.cut(2))
    for _ in range(4):  # split the earliest merge, out of their order
        split = min(node for node in nodes if scored.tree[node])
        nodes = nodes - {split} | set(scored.tree[split])
    cut = scored.cut(nodes=nodes)
    assert nodes != set(scored.cut(len(nodes)))
    page = show(scored, cut=cut)
    check_cut(page, cut)
    press(page, "]")
    check_cut(page, scored.cut(len(nodes) + 1))
    expect(page).to_have_url(re.compile(f"cut={len(nodes) + 1}"))
    page.get_by_role("button", name="Given cut").click()
    expect(page).to_have_url(re.compile("cut=given"))
    check_cut(page, cut)


def test_only_listed_factors_explain_a_score(show, scored):
    nx.set_node_attributes(scored, 1.0, "soh.note")
    texts = show(scored, "#node=0").locator("tbody[data-row='0'] .factors span").all_inner_texts()
    factors = saltree.explain(scored, 0).terms[0].factors
    shown = {name: float(value) for name, value in map(str.split, texts)}
    assert shown == pytest.approx(factors, rel=5e-3)


def test_scores_may_be_a_column_of_a_network(show, scored):
    saltree.fuse(scored, np.arange(199.0)[:, None], "none", stretch=False)
    assert table(show(scored, "#node=7"))[0][:2] == ["node 7", 7]


def test_an_edited_graph_keeps_its_map_and_says_why_it_has_no_explanation(show, scored):
    scored.nodes[0]["soh"] += 5
    page = show(scored)
    expect(page.locator("#where")).to_contain_text("changed after it was scored")
    expect(page.locator("#views [aria-pressed=true]")).to_have_text("Map")


def test_the_legend_has_the_true_range_of_any_attribute(show, scored):
    for node, data in scored.nodes.items():
        data.update(wide=100000 if node else -3, narrow=1000000 + node % 4, same=2.5)
        data.update(close=1e6 + node % 4 / 1000, gaps=node % 2 or np.nan, only=np.nan)
        data.update(vector=np.arange(12) * (node % 3), long=np.ones(100), flag=node > 5)
        data.update({"kind": "cup" if node % 2 else "saucer"} if node else {})
    page = show(scored)
    pixels = np.random.default_rng(0).integers(0, scored.image_shape, (300, 2))
    legends = {
        "wide": (["-3", "100000"], 2),
        "narrow": (["1000000", "1000003"], 4),
        "close": (["1000000", "1000000.0030"], 4),
        "same": (["2.50"], 1),
        "gaps": (["1", "nan"], 2),
        "only": (["nan"], 1),
        "vector[11]": (["0", "22"], 3),
        "flag": (["False", "True"], 2),
        "kind": (["no value", "cup", "saucer"], 3),
    }
    for name, (texts, n_colors) in legends.items():
        page.locator("#color").select_option(name)
        page.locator("#outlines").uncheck()
        assert page.locator("#legend span, #legend li").all_inner_texts() == texts
        leaves = [np.argwhere(scored.labels == leaf)[0] for leaf in range(8)]
        assert len(np.unique(colors_at(page, [*pixels, *leaves]), axis=0)) == n_colors, name
    expect(page.locator("#color optgroup").last).to_have_attribute(
        "label", "long: the first 16 of 100"
    )


@pytest.mark.parametrize(
    "make",
    [
        lambda photo: saltree.bpt(photo).prune(40),
        lambda photo: saltree.bpt(photo).levels([50, 10]),
        saltree.pyramid,
        lambda photo: saltree.bpt(photo, adjacency="leaves").subtree(197),
        lambda photo: saltree.bpt(photo[:1, :1]),
    ],
)
def test_every_shape_shows_its_cuts_in_every_view(show, photo, make):
    h = make(photo)
    page = show(h)
    page.get_by_label("Adjacency", exact=True).check()
    page.locator("#cut").press("End")
    for steps in range(min(3, len(h))):
        is_tree = h.structure == "tree"
        cut = h.cut(len(h.leaves) - steps) if is_tree else h.cut(level=steps)
        check_cut(page, cut)
        press(page, "[", "v")
        page.evaluate("inspector.state.flush()")


def test_a_true_mask_gives_the_errors_and_the_best_node(show):
    picture, disc = pictures.scene((96, 128))
    truth = np.roll(disc, 10, axis=1).astype(np.uint8)
    truth[:8] = 9
    saliency, h = saltree.saliency(picture, "soh", return_graph=True)
    values = {"object_values": 1, "ignore_values": 9}
    page = show(h, mask=truth, **values)
    page.locator("#opacity").fill("100")
    view(page, "errors")
    false, missed, right, ignored = colors_at(page, [(48, 44), (48, 93), (90, 5), (3, 3)])[:, :3]
    assert (false.argmax(), missed.argmax()) == (0, 2)
    assert right.max() < 40 < 100 < min(false.max(), missed.max(), ignored.min())
    best = saltree.upper_bound(h, truth, **values)
    mae = np.abs(saliency - truth)[8:].mean()
    scores = [float(text.split()[-1]) for text in page.locator("#scores dd").all_inner_texts()]
    assert [scores[0], *scores[2:]] == pytest.approx(
        [mae, best.node_iou, best.leaves_iou], abs=1e-3
    )
    for name, nodes in (("Best node", [best.node]), ("Best leaves", best.leaves)):
        page.get_by_role("button", name=name).click()
        assert chosen(page) == nodes
    assert "object_share" not in h.nodes[0]


def test_layers_are_shown_over_their_own_range(show, scored):
    depth = np.tile(np.linspace(2, 7, 300), (200, 1))
    depth[:20] = np.nan
    page = show(scored, layers={"depth": depth, "zones": np.ones((200, 300, 9))})
    view(page, "layer")
    page.locator("#outlines").uncheck()
    expect(page.locator("#view-legend").locator("span, li")).to_have_text(["2", "7", "unknown"])
    colors = colors_at(page, [(99, 0), (99, 299), (5, 5)])[:, :3].tolist()
    assert colors == [[0, 0, 0], [254, 254, 254], [90, 31, 60]]
    page.mouse.move(*at_pixel(page, 99, 150))
    expect(page.locator("#picture .readout")).to_contain_text("depth ≈ 4.5")
    page.locator("#layer").select_option("zones[7]")
    expect(page.locator("#view-legend li")).to_have_text(["1"])
