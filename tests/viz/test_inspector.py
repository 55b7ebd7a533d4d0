"""The page, driven in headless Chromium."""

import shutil

import networkx as nx
import pytest
from playwright.sync_api import expect, sync_playwright

import saltree

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium on the PATH")

MARKUP = '=</script><img src=x onerror="throw 1"><!-- \'$title'
FRAME = "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def show(browser, tmp_path):
    """Open a graph's page, and fail afterward on any console message or request."""
    page, trouble, path = browser.new_page(), [], tmp_path / "page.html"
    page.on("console", lambda message: message.type == "error" and trouble.append(message.text))
    page.on("pageerror", lambda error: trouble.append(error))
    page.on("request", lambda request: request.url == path.as_uri() or trouble.append(request.url))

    def open_page(h, **options):
        saltree.inspect(h, path, **options)
        page.goto(path.as_uri())
        page.wait_for_selector("body[data-ready]")
        return page

    yield open_page
    page.close()
    assert trouble == []


@pytest.fixture
def scored(photo):
    return saltree.saliency(photo, "soh", return_graph=True)[1]


def at_pixel(page, row, column):
    box, frame = (
        page.locator("#picture canvas").first.bounding_box(),
        page.evaluate("inspector.views[0].frame"),
    )
    return (
        box["x"] + frame["left"] + (column + 0.5) * frame["scale"],
        box["y"] + frame["top"] + (row + 0.5) * frame["scale"],
    )


def at_node(page, node):
    box, (x, y) = (
        page.locator("#tree canvas").first.bounding_box(),
        page.evaluate(f"inspector.views[1].place({node})"),
    )
    return box["x"] + x, box["y"] + y


def drawing(page, view, layer):
    page.evaluate(FRAME)
    return page.locator(f"#{view} canvas").nth(layer).evaluate("canvas => canvas.toDataURL()")


def test_pointing_at_either_view_lights_up_the_other(show, scored):
    page = show(scored)
    before = drawing(page, "tree", 1)
    page.mouse.move(*at_pixel(page, 10, 10))
    expect(page.locator("#pointed")).to_contain_text(
        f"Node {scored.cut(30).graph['labels'][10, 10]} "
    )
    assert drawing(page, "tree", 1) != before
    before = drawing(page, "picture", 1)
    page.mouse.move(*at_node(page, 196))
    expect(page.locator("#pointed")).to_contain_text("Node 196 ")
    assert drawing(page, "picture", 1) != before


def test_clicking_shows_the_attributes_and_the_explanation(show, scored):
    page = show(scored)
    page.mouse.click(*at_pixel(page, 70, 145))
    node = int(scored.cut(30).graph["labels"][70, 145])
    expect(page.locator("#chosen")).to_have_text(f"Node {node}")
    expect(page.locator("#attributes dd").first).to_have_text(str(scored.nodes[node]["area"]))
    terms = saltree.explain(scored, node).terms
    rows = [row.split("\t") for row in page.locator("tr[data-row]").all_inner_texts()]
    assert [int(row[0]) for row in rows] == [term.node for term in terms]
    assert [float(row[-1]) for row in rows] == pytest.approx(
        [t.contribution for t in terms], abs=1e-3
    )
    page.locator("tr[data-row]").nth(1).click()
    expect(page.locator("#chosen")).to_have_text(f"Node {terms[1].node}")


def test_the_slider_goes_through_the_cuts(show, scored):
    page = show(scored)
    for count in (1, 5, 100):
        page.locator("#cut").fill(str(count - 1))
        expect(page.locator("#count")).to_contain_text(f"{count} region")
        page.evaluate(FRAME)
        shown = page.evaluate("[...inspector.views[0].labels]")
        assert shown == scored.cut(count).graph["labels"].ravel().tolist()


def test_colors_and_adjacency_change_the_picture(show, scored):
    saltree.score(scored, lambda region: region.lab[1], "warmth")
    page = show(scored)
    seen = {drawing(page, "picture", 0)}
    page.locator("#attribute").select_option("warmth")
    seen.add(drawing(page, "picture", 0))
    page.get_by_label("Adjacency").check()
    assert len(seen | {drawing(page, "picture", 0)}) == 3
    edges = page.evaluate("inspector.model.adjacent(inspector.state.step)")
    assert {frozenset(edge[:2]) for edge in edges} == set(map(frozenset, scored.cut(30).edges))


def test_the_keyboard_reaches_everything(show, scored):
    page = show(scored)

    def press(key):
        page.keyboard.press(key)
        return page.locator("#chosen").inner_text().removeprefix("Node ")

    assert press("Escape").startswith("Click")
    first = int(press("ArrowRight"))
    assert int(press("ArrowRight")) in set(scored.cut(30)) - {first}
    assert int(press("ArrowLeft")) == first
    parent = int(press("ArrowUp"))
    assert parent == min(nx.ancestors(scored.tree, first))
    assert int(press("ArrowDown")) in scored.tree[parent]
    press("]")
    expect(page.locator("#count")).to_have_text("31 regions")
    press("a")
    expect(page.get_by_label("Adjacency")).to_be_checked()
    press("Tab")
    expect(page.locator("#cut")).to_be_focused()


@pytest.mark.parametrize(
    "make",
    [
        lambda photo: saltree.saliency(photo, "hp", fusion="lbp", return_graph=True)[1],
        lambda photo: saltree.saliency(photo, "logistic", return_graph=True)[1],
        lambda photo: saltree.bpt(photo, adjacency="leaves").subtree(197),
        lambda photo: saltree.bpt(photo[:1, :1]),
    ],
)
def test_every_shape_shows_its_leaves(show, photo, make):
    h = make(photo)
    page = show(h)
    page.locator("#cut").press("End")
    page.get_by_label("Adjacency").check()
    page.evaluate(FRAME)
    shown = page.evaluate(
        "[...inspector.views[0].labels].map((row) => inspector.model.ids[row] ?? -1)"
    )
    assert shown == h.labels.ravel().tolist()


def test_markup_in_names_stays_text(show, scored):
    for data in scored.nodes.values():
        data.update({MARKUP: 1, "note": MARKUP, "gap": float("nan")})
    page = show(scored, title=MARKUP)
    expect(page.locator("h1")).to_have_text(MARKUP)
    assert MARKUP in page.locator("option").all_inner_texts()
    assert page.locator("#attributes").inner_text().count(MARKUP) == 2
    assert page.locator("img").count() == 0


def test_only_listed_factors_explain_a_score(show, scored):
    nx.set_node_attributes(scored, 1.0, "soh.note")
    titles = show(scored).locator("#explanation th").all_inner_texts()
    assert titles[1:-3] == list(saltree.explain(scored, 0).terms[0].factors)
    assert "note" not in titles


def test_own_edges_and_nodes_are_shown(show, scored):
    expect(show(scored).locator("#own, #others").filter(visible=True)).to_have_count(0)
    first, *rest = scored.cut(30)
    far = next(node for node in rest if not scored.has_edge(first, node))
    scored.add_node(MARKUP, **{MARKUP: MARKUP})
    scored.add_node("7", evidence=0.25)
    scored.add_edge(first, MARKUP, kind=MARKUP)
    scored.add_edge(first, far, kind="similar", weight=0.5)
    scored.add_edges_from([("7", MARKUP), (far, far)])
    page = show(scored)
    assert page.locator("#other-nodes dt").all_inner_texts() == [repr(MARKUP), "'7'"]
    assert page.locator("#other-nodes dd").all_inner_texts() == [
        f"{MARKUP} {MARKUP}",
        "evidence 0.250",
    ]
    page.evaluate(f"inspector.choose({first})")
    expect(page.locator("#own-edges div")).to_have_text(
        [
            f"{MARKUP!r}: {first} \N{EN DASH} {MARKUP!r}",
            f"similar: {first} \N{EN DASH} {far}weight 0.500",
        ]
    )
    expect(page.locator("#other-edges dt")).to_have_text([f"no kind: {MARKUP!r} \N{EN DASH} '7'"])
    expect(page.locator("#key span")).to_have_text([repr(MARKUP), "no kind", "similar"])
    seen = set()
    for index in range(5):  # none, all, and each of the three kinds
        page.locator("#kind").select_option(index=index)
        seen |= {drawing(page, "picture", 0), drawing(page, "tree", 0)}
    assert len(seen) == 10
    assert page.locator("img").count() == 0


def test_an_ordinary_page_is_small(tmp_path):
    saltree.inspect(saltree.demo_photo(), tmp_path / "page.html")
    assert (tmp_path / "page.html").stat().st_size < 1_500_000
