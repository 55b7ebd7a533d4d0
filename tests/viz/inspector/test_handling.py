"""Pointing, choosing, zooming and folding, by mouse and by keyboard."""

import re

import networkx as nx
import numpy as np
import pytest
from playwright.sync_api import expect

import saltree
from tests.viz.inspector.pages import (
    at_node,
    at_pixel,
    chosen,
    colors_at,
    drag,
    drawing,
    explained_pixel,
    press,
    view,
)


def region_at(h, count, pixel):
    return int(h.cut(count).graph["labels"][pixel])


def test_pointing_at_either_view_lights_up_the_other(show, scored):
    page = show(scored, "#view=cut")
    before = drawing(page, "tree", 1)
    page.mouse.move(*at_pixel(page, 10, 10))
    expect(page.locator("#picture .readout")).to_contain_text(
        f"node {region_at(scored, 30, (10, 10))} "
    )
    assert drawing(page, "tree", 1) != before
    before = drawing(page, "picture", 2)
    page.mouse.move(*at_node(page, 196))
    expect(page.locator("#tree .readout")).to_contain_text("node 196 ")
    assert drawing(page, "picture", 2) != before


def test_a_click_chooses_and_neither_pointing_nor_dragging_undoes_that(show, scored):
    page = show(scored, "#view=cut")
    page.mouse.click(*at_pixel(page, 70, 145))
    node = region_at(scored, 30, (70, 145))
    expect(page.locator("#chosen")).to_have_text(f"Node {node}")
    expect(page.locator("#attributes dd").first).to_have_text(str(scored.nodes[node]["area"]))
    accent = """() => {
      inspector.state.flush();
      return inspector.picture.screen.pixels.filter((color) => color === 0xffffd84f).length;
    }"""
    under_pointer = page.evaluate(accent)
    page.mouse.move(0, 0)
    assert page.evaluate(accent) == under_pointer > 100
    box = page.locator("#explanation").bounding_box()
    drag(page, (box["x"] + 120, box["y"] + 8), (box["x"] + 300, box["y"] + 120))
    assert chosen(page) == [node]
    assert len(page.evaluate("getSelection().toString()")) > 20


def test_the_highlight_follows_the_cut_under_a_resting_pointer(show, scored):
    page = show(scored, "#view=cut&cut=2")
    page.mouse.move(*at_pixel(page, 70, 145))
    for count in range(3, 9):
        press(page, "]")
        assert page.evaluate("inspector.state.pointed") == region_at(scored, count, (70, 145))


def test_the_arrows_walk_the_tree_and_stay_in_the_cut(show, scored):
    cut = scored.cut(5)
    start = max(cut, key=lambda node: len(nx.descendants(scored.tree, node)))
    page = show(scored, f"#view=cut&cut=5&node={start}")
    press(page, "ArrowDown")
    assert chosen(page) == [max(scored.tree[start], key=lambda n: scored.nodes[n]["area"])]
    press(page, "ArrowDown", "ArrowRight")
    assert chosen(page)[0] in set(cut) - {start}
    press(page, "ArrowLeft")
    assert chosen(page) == [start]
    seen = {(press(page, "ArrowRight"), *chosen(page))[1] for _ in range(5)}
    assert seen == set(cut)
    press(page, "ArrowUp")
    assert chosen(page) == list(scored.tree.predecessors(start))
    press(page, "ArrowLeft")
    assert chosen(page)[0] in cut


def test_down_leads_back_to_the_node_that_one_came_up_from(show, scored):
    leaf = min(scored.leaves, key=lambda node: scored.nodes[node]["area"])
    page = show(scored, f"#node={leaf}")
    press(page, *["ArrowUp"] * 4, *["ArrowDown"] * 4)
    assert chosen(page) == [leaf]


def test_undo_restores_a_choice_that_a_click_has_changed(show, scored):
    page = show(scored, "#node=3,4,5")
    page.locator("#picture").click(position={"x": 2, "y": 2})
    assert chosen(page) == []
    press(page, "Control+z")
    assert chosen(page) == [3, 4, 5]
    page.locator("#explanation [aria-expanded]").click()
    page.locator("#explanation [data-row] button").last.click()
    changed = chosen(page)
    page.get_by_role("button", name="Undo").click()
    assert chosen(page) == [3, 4, 5] != changed
    press(page, "y")
    assert chosen(page) == changed


def test_a_control_keeps_its_keys_after_a_click_and_leaves_the_others(show, scored):
    page = show(scored, "#view=cut&node=0")
    for control in ("#cut", "#opacity", "#adjacency", "#why"):
        page.locator(control).click()
        press(page, "ArrowUp", "ArrowLeft", " ")
        count = int(page.locator("#count").input_value())
        press(page, "[")
        assert (chosen(page), page.evaluate("inspector.state.isKept")) == ([0], False)
        expect(page.locator("#count")).to_have_value(str(count - 1))


def test_a_tap_on_a_phone_leaves_a_readout(browser, scored, tmp_path):
    saltree.inspect(scored, tmp_path / "a.html")
    page = browser.new_page(viewport={"width": 420, "height": 800}, has_touch=True)
    page.goto((tmp_path / "a.html").as_uri())
    page.wait_for_selector("body[data-ready]")
    page.touchscreen.tap(*at_pixel(page, 70, 145))
    readout = page.locator("#picture .readout")
    expect(readout).to_contain_text(f"map {saltree.render(scored)[70, 145]:.4f}")
    expect(readout).to_be_in_viewport()
    page.close()


def test_tab_reaches_every_control_and_each_keeps_its_own_keys(show, scored):
    scored.add_edge("ground", 0, kind="prior")
    page = show(scored, "#view=cut&node=0", mask=scored.mask(190))
    count = page.evaluate(
        """() => {
          const all = document.querySelectorAll("button, input, select, summary, [tabindex]");
          window.unseen = new Set([...all].filter((each) => each.checkVisibility()));
          addEventListener("focusin", ({ target }) => unseen.delete(target));
          return unseen.size;
        }"""
    )
    press(page, *["Tab"] * count)
    assert page.evaluate("[...unseen].map((each) => each.outerHTML)") == []
    page.locator("#cut").press("ArrowLeft")
    page.locator("#color").press("ArrowUp")
    page.locator("#adjacency").press(" ")
    expect(page).to_have_url(re.compile("cut=29&color=soh.global_contrast&node=0&adjacency=true$"))
    expect(page.locator("#adjacency")).to_be_checked()
    page.locator("#explanation [data-row] button").nth(1).press("Enter")
    expect(page.locator("#details")).to_be_focused()


def test_the_keyboard_explains_a_pixel_and_chooses_several_nodes(show, scored):
    page = show(scored, "#view=map&pixel=100,150")
    press(page, "Shift+ArrowRight", "Alt+Shift+ArrowDown", "Enter")
    row, column = explained_pixel(page)
    assert (row, column > 153) == (101, True)
    first = scored.region_at(row, column)
    assert chosen(page) == [first]
    press(page, " ", "ArrowRight", "ArrowRight", " ", "ArrowUp")
    _, second, third = chosen(page)
    assert list(scored.tree.predecessors(second)) == [third]
    press(page, "Delete")
    assert chosen(page) == [first, second]
    page.keyboard.down("Shift")
    page.mouse.click(*at_pixel(page, row, column))
    page.keyboard.up("Shift")
    assert chosen(page) == [second]
    press(page, "Escape")
    assert chosen(page) == []


def test_the_picture_zooms_about_the_pointer_and_pans(show, scored):
    page = show(scored)
    point = at_pixel(page, 60, 200)
    page.mouse.move(*point)
    for _ in range(4):
        page.mouse.wheel(0, -120)
    page.wait_for_function("() => inspector.picture.camera.zoom > 4.9")
    assert at_pixel(page, 60, 200) == pytest.approx(point, abs=6)
    before, nodes = np.array(at_pixel(page, 60, 200)), chosen(page)
    drag(page, (500, 300), (520, 310), (560, 340))
    assert at_pixel(page, 60, 200) == pytest.approx(before + np.array([60, 40]), abs=1)
    assert chosen(page) == nodes
    page.mouse.click(*at_pixel(page, 61, 199))
    assert explained_pixel(page) == (61, 199)
    press(page, "0")
    assert at_pixel(page, 60, 200) == point


def test_a_fold_hides_its_subtree_until_a_node_in_it_is_chosen(show, scored):
    page = show(scored)
    leaf = min(nx.descendants(scored.tree, 196))
    shown = "inspector.tree.scene.shownFrom(inspector.state.model.root)"
    page.mouse.dblclick(*at_node(page, 196))
    assert set(page.evaluate(shown)) == set(scored) - nx.descendants(scored.tree, 196)
    press(page, "f")
    assert leaf in page.evaluate(shown)
    press(page, "f", "ArrowDown")
    assert leaf in page.evaluate(shown)


def test_two_thousand_leaves_can_be_cut_coarsely_and_pointed_at(show, photo):
    h = saltree.bpt(photo, 2000)
    page = show(h)
    box, counts = page.locator("#cut").bounding_box(), set()
    page.mouse.move(box["x"] + 2, box["y"] + 8)
    page.mouse.down()
    for x in range(4, 26):
        page.mouse.move(box["x"] + x, box["y"] + 8)
        counts.add(int(page.locator("#count").input_value()))
    page.mouse.up()
    assert counts >= set(range(1, 7))
    page.locator("#count").fill("1234")
    press(page, "Enter")
    page.mouse.click(*at_pixel(page, 70, 145))
    assert chosen(page) == [region_at(h, 1234, (70, 145))]
    # Only what can be told apart is drawn, which keeps a redraw as quick as that of a small tree.
    assert page.evaluate("inspector.tree.scene.shownFrom(inspector.state.model.root).length") < 700
    page.locator("#tree").focus()
    press(page, *["+"] * 8)
    missed = page.evaluate(
        """() => inspector.state.model.rows.slice(0, 2000).filter((leaf) => {
          const { tree } = inspector;
          tree.camera.reveal(tree.scene.place(leaf));
          return tree.rowAt(tree.scene.place(leaf).map(Math.round)) !== leaf;
        })"""
    )
    assert missed == []


def test_each_view_and_overlay_draws_something_else(show, scored):
    page = show(scored)
    seen = set()
    for name in ("map", "contours", "photo", "cut"):
        view(page, name)
        seen.add(drawing(page, "picture", 1))
    for control in ("#adjacency", "#outlines"):
        page.locator(control).click()
        seen.add(drawing(page, "picture", 1))
    assert len(seen) == 6
    view(page, "photo")
    shown = colors_at(page, [(20, 280), (70, 145)], layer=0)[:, :3]
    assert np.abs(shown - scored.picture.rgb[(20, 70), (280, 145)]).max() < 15


def test_the_address_keeps_the_state(show, scored):
    page = show(scored)
    assert "#" not in page.url
    page.locator("#color").select_option("lab[1]")
    page.locator("#count").fill("12")
    page.mouse.click(*at_pixel(page, 70, 145))
    node = region_at(scored, 12, (70, 145))
    expect(page).to_have_url(re.compile(f"#view=cut&cut=12&color=lab%5B1%5D&node={node}$"))
    before = drawing(page, "picture", 1)
    page.reload()
    page.wait_for_selector("body[data-ready]")
    assert (chosen(page), drawing(page, "picture", 1) == before) == ([node], True)
    page.evaluate("location.hash = 'view=errors&cut=-1&color=%zz&node=3,9999,4&pixel=999,0'")
    expect(page.locator("#chosen")).to_have_text("Node 4, one of 2 chosen nodes")
    assert drawing(page, "picture", 1) == before


def test_the_address_keeps_overlays_zooms_and_folds(show, scored):
    page = show(scored, "#view=cut&node=196")
    page.locator("#opacity").fill("35")
    page.locator("#outlines").uncheck()
    page.locator("#tree-zoom [value=in]").click()
    page.locator("#picture").focus()
    press(page, "a", "+", "+", "f")
    expect(page).to_have_url(re.compile("folded=196"))
    before = drawing(page, "picture", 1), drawing(page, "tree", 0)
    page.reload()
    page.wait_for_selector("body[data-ready]")
    page.mouse.move(0, 0)
    assert (drawing(page, "picture", 1), drawing(page, "tree", 0)) == before


def test_the_address_names_only_a_cut_that_is_shown(show, scored):
    page = show(scored, "#cut=12&color=area")
    expect(page.locator("#count")).to_have_value("12")
    expect(page).to_have_url(re.compile("#view=cut&cut=12&color=area$"))
    view(page, "map")
    expect(page).to_have_url(re.compile("#view=map$"))
    page.evaluate("location.hash = 'view=map&cut=7'")
    expect(page).to_have_url(re.compile("#view=map$"))
    view(page, "cut")
    expect(page).to_have_url(re.compile("#view=cut&cut=7&color=area$"))
