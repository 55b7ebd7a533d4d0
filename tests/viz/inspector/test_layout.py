"""No text is cut off, broken or overlapped, at any width."""

import numpy as np
import pytest

import saltree
from tests.viz.inspector.pages import at_pixel, explained_pixel

# Each layout at its narrowest, and common screens.
WIDTHS = (420, 800, 1180, 1280, 1700, 1920)

# Panels scroll down, so text counts as cut off if it passes the sides of anything that holds it.
FAULTS = """() => {
  const faults = [], boxes = [], range = document.createRange(), rooms = new Map();
  const roomOf = (element) => {
    if (!element) return { left: 0, right: innerWidth, top: -Infinity, bottom: Infinity };
    if (!rooms.has(element)) {
      const own = element.getBoundingClientRect(), up = roomOf(element.parentElement);
      const scrolls = getComputedStyle(element).overflowY === "auto";
      rooms.set(element, {
        left: Math.max(own.left, up.left),
        right: Math.min(own.right, up.right),
        top: scrolls ? -Infinity : Math.max(own.top, up.top),
        bottom: scrolls ? Infinity : Math.min(own.bottom, up.bottom),
      });
    }
    return rooms.get(element);
  };
  const walker = document.createTreeWalker(inspector.find("frame"), NodeFilter.SHOW_TEXT);
  // Scroll to the total, which until then floats over the lines that pass under it.
  const details = inspector.find("details");
  details.scrollTop = details.scrollHeight;
  for (let text; (text = walker.nextNode()); ) {
    const parent = text.parentElement;
    if (parent.closest("select") || !parent.checkVisibility()) continue;
    const room = roomOf(parent), panel = parent.closest(".panel");
    for (const { 0: word, index } of text.data.matchAll(/\\S+/g)) {
      range.setStart(text, index);
      range.setEnd(text, index + word.length);
      const parts = range.getClientRects();
      if (parts.length > 1 && word.length < 20) faults.push(`broken: ${word}`);
      for (const { left, right, top, bottom } of parts) {
        const past = [room.left - left, right - room.right, room.top - top, bottom - room.bottom];
        if (Math.max(...past) > 1.5) faults.push(`cut: ${word}`);
        boxes.push({ left, right, top, bottom, word, panel });
      }
    }
  }
  boxes.sort((a, b) => a.top - b.top).forEach((a, k) => {
    for (let b; (b = boxes[++k]) && b.top < a.bottom - 1; ) {
      const across = Math.min(a.right, b.right) - Math.max(a.left, b.left);
      if (a.panel === b.panel && across > 1) faults.push(`overlap: ${a.word} ${b.word}`);
    }
  });
  for (const each of [document.documentElement, ...document.querySelectorAll(".panel, #count")]) {
    if (each.scrollWidth > each.clientWidth) faults.push(`scrolls sideways: ${each.id}`);
  }
  return boxes.length > 150 ? faults : ["too little text was found"];
}"""
SETTLED = "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"


@pytest.mark.parametrize(
    ("shape", "density"), [("photo", 1), ("photo", 2), ("wide", 1), ("tall", 2)]
)
def test_text_is_whole_at_every_width(browser, photo, tmp_path, shape, density):
    picture = {"photo": photo, "wide": photo[50:100], "tall": photo[:, 100:200]}[shape]
    h = saltree.saliency(picture, "boosted", return_graph=True)[1]
    long = "an_attribute_with_a_name_that_goes_on_and_on_" * 2
    for node, data in h.nodes.items():
        data[long] = -123456.789 * node
    h.add_edge(long, 0, kind=long, weight=0.5)
    options = {"title": long, "mask": h.mask(300), "layers": {long: picture[..., 0]}}
    saltree.inspect(h, tmp_path / "a.html", **options)
    page = browser.new_page(device_scale_factor=density)
    page.goto(f"{(tmp_path / 'a.html').as_uri()}#view=layer&color={long}&node=1,0")
    page.wait_for_selector("body[data-ready]")
    page.get_by_text("other regions").click()
    page.evaluate("document.querySelectorAll('details').forEach((d, k) => (d.open = k < 2))")
    for width in WIDTHS:
        page.set_viewport_size({"width": width, "height": 720})
        assert page.evaluate(FAULTS) == [], width
    page.evaluate(SETTLED)
    box = page.locator("#picture").bounding_box()
    sizes = page.evaluate("[...inspector.picture.canvases].map((canvas) => canvas.width)")
    assert sizes == pytest.approx([density * box["width"]] * 3, abs=1.5)
    page.close()


def test_a_panorama_takes_the_whole_width(show, photo):
    page = show(photo[50:100], model="soh")
    left, right = at_pixel(page, 0, 0), at_pixel(page, 49, 299)
    assert all(np.subtract(right, left) > (1200, 195))
    page.mouse.click(*right)
    assert explained_pixel(page) == (49, 299)
