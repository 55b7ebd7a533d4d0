"""Users' own names, nodes and edges, and the downloads."""

import csv

import numpy as np
import pytest
from playwright.sync_api import expect

import saltree
from tests.viz.inspector.pages import (
    MARKUP,
    download,
    downloaded_picture,
    drawing,
    press,
)


def rows_of(page, kind):
    with download(page, kind).path().open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream))


def test_markup_and_formulas_stay_text(show, scored):
    for data in scored.nodes.values():
        data.update({MARKUP: -1, "note": MARKUP, "gap": -np.inf, "lines": ' @a,\n"é"'})
    page = show(scored, "#node=7", title=MARKUP)
    expect(page.locator("h1")).to_have_text(MARKUP)
    assert page.locator("#attributes").inner_text().count(MARKUP) == 2
    for name in (MARKUP, "note"):
        page.locator("#color").select_option(name)
    expect(page.locator("#legend li")).to_have_text([MARKUP])
    assert page.locator("img").count() == 0
    (row,) = rows_of(page, "nodes")
    assert (row[f"'{MARKUP}"], row["note"], row["lines"]) == ("-1", f"'{MARKUP}", '\' @a,\n"é"')
    assert float(row["gap"]) == -np.inf
    name = download(page, "mask").suggested_filename
    assert name == "script-img-src-x-onerror-throw-1-title-mask.png"


@pytest.mark.parametrize("model", ["hp", "logistic"])
def test_the_mask_is_that_of_the_chosen_nodes_at_full_size(show, photo, model):
    h = saltree.saliency(photo, model, working_size=90, return_graph=True)[1]
    nodes = [2, h.root - 9]
    mask = downloaded_picture(show(h, f"#node={nodes[0]},{nodes[1]}"), "mask")
    assert np.array_equal(mask, 255 * (h.mask(nodes[0]) | h.mask(nodes[1])))


def test_the_rows_are_those_of_the_graph_and_of_explain(show, photo):
    h = saltree.saliency(photo, "soh", fusion="bp", return_graph=True)[1]
    page = show(h, "#view=cut&cut=4&node=5")
    *terms, total = rows_of(page, "terms")
    why = saltree.explain(h, 5)
    assert float(total["contribution"]) == pytest.approx(why.value, abs=1e-6)
    assert sum(float(row["contribution"]) for row in terms) == pytest.approx(why.value, abs=2e-4)
    known = {str(term.node): term for term in why.terms + why.others}
    for row in filter(lambda row: row["node"], terms):
        term = known[row["node"]]
        shown = [float(row[name]) for name in ("center_prior", "score", "weight")]
        assert shown == pytest.approx([term.factors["center_prior"], term.score, term.weight], 1e-3)
    press(page, "Escape")
    rows = rows_of(page, "nodes")
    assert [int(row["node"]) for row in rows] == sorted(h.cut(4))
    for row in rows:
        assert float(row["lab[2]"]) == pytest.approx(h.nodes[int(row["node"])]["lab"][2], 1e-5)


def test_the_views_are_saved_as_they_look(show, scored, photo):
    page = show(scored, "#view=photo")
    saved = downloaded_picture(page, "picture")[..., :3]
    assert saved.shape[1] / saved.shape[0] == pytest.approx(1.5, abs=0.01)
    assert saved.mean(axis=(0, 1)) == pytest.approx(photo.mean(axis=(0, 1)), abs=2)
    tree = downloaded_picture(page, "tree")
    assert tree.shape[1] == page.locator("#tree").bounding_box()["width"]
    assert (tree[..., 3].min(), tree[..., 0].max() > 240) == (255, True)


def test_own_edges_and_nodes_are_shown(show, scored):
    expect(show(scored).locator("#own, #others").filter(visible=True)).to_have_count(0)
    first, *rest = scored.cut(30)
    far = next(node for node in rest if not scored.has_edge(first, node))
    scored.add_node(MARKUP, **{MARKUP: MARKUP})
    scored.add_node("7", evidence=0.25)
    scored.add_edge(first, MARKUP, kind=MARKUP)
    scored.add_edge(first, far, kind="similar", weight=0.5)
    scored.add_edges_from([("7", MARKUP), (far, far)])
    page = show(scored, f"#view=cut&node={first}")
    assert page.locator("#other-nodes dt").all_inner_texts() == [repr(MARKUP), "'7'"]
    assert page.locator("#other-nodes dd").all_inner_texts() == [
        f"{MARKUP} {MARKUP}",
        "evidence 0.250",
    ]
    expect(page.locator("#own-edges div")).to_have_text(
        [
            f"{MARKUP!r}: {first} \N{EN DASH} {MARKUP!r}",
            f"similar: {first} \N{EN DASH} {far}weight 0.500",
        ]
    )
    expect(page.locator("#other-edges dt")).to_have_text([f"no kind: {MARKUP!r} \N{EN DASH} '7'"])
    expect(page.locator("#key li")).to_have_text([repr(MARKUP), "no kind", "similar"])
    seen = set()
    for index in range(5):  # none, all, and each of the three kinds
        page.locator("#kind").select_option(index=index)
        seen |= {drawing(page, "picture", 1), drawing(page, "tree", 0)}
    assert len(seen) == 10
    assert page.locator("img").count() == 0
