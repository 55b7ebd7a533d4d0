"""Both widgets in a real JupyterLab. The tests share it, since it is slow to start."""

import json
import os
import signal

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect
from pycocotools.coco import COCO

import saltree
from tests import pictures
from tests.viz.inspector.jupyterlab import notebook_in
from tests.viz.inspector.pages import MARKUP, downloaded_picture, press

pytest.importorskip("anywidget")

CLASSES = ["disc", MARKUP]
DISC, SQUARE, GROUND = (48, 40), (48, 105), (88, 75)
# It runs until the test removes the file. JupyterLab gives the page's calls a thread of their own,
# and the lock keeps them waiting as a long computation would.
BUSY = """with view.widget.lock:
    open('busy', 'w').close()
    while os.path.exists('busy'):
        time.sleep(0.05)"""


def disc_and_square(seed):
    picture, disc = pictures.scene((96, 128), seed, center=(0.5, 0.3))
    square = np.zeros_like(disc)
    square[34:62, 92:120] = True
    picture[square] = 40, 60, 230
    return picture, disc + 2 * square


@pytest.fixture(scope="module")
def started(browser, tmp_path_factory):
    folder = tmp_path_factory.mktemp("lab")
    (folder / "photos").mkdir()
    for seed, name in enumerate("abc"):
        Image.fromarray(disc_and_square(seed)[0]).save(folder / f"photos/{name}.png")
    h = saltree.saliency(folder / "photos/a.png", "soh", return_graph=True)[1]
    saltree.save(h, folder / "a.saltree")
    with notebook_in(folder, browser) as notebook:
        yield notebook


@pytest.fixture
def lab(started):
    started.write("import json, os, time, ipywidgets, numpy as np, saltree")
    started.run(0)
    yield started
    errors, started.errors[:] = list(started.errors), []
    assert errors == []


def annotator_of(marks):
    return f"saltree.Annotator('photos', {CLASSES!r}, {marks!r}, model='soh')"


def shown_objects(widget):
    values = widget.read("[...state.objects.pixels.values] + ''")
    return np.array(values.split(","), int).reshape(96, 128)


def test_choices_go_to_python_and_back_and_the_notebook_keeps_its_keys(lab):
    lab.write(
        "h = saltree.load('a.saltree')\nview = saltree.inspect(h)\nview",
        "print('nodes', view.nodes)",
        "saltree.score(h, lambda r: r.lab[1], 'warmth')\nview.refresh()\nview.nodes = [1, 2]",
        "import sys, unittest.mock\nwith unittest.mock.patch.dict(sys.modules, anywidget=None):\n"
        "    display(saltree.inspect(h, title='still'))",
    )
    lab.run(0)
    page, widget, h = lab.page, lab.widget(), saltree.load(lab.folder / "a.saltree")
    widget.click(*DISC)
    press(page, "ArrowUp", "a", "a", "d", "d", "m", "[", "+")  # JupyterLab would change cells
    expect(lab.cells).to_have_count(4)
    parent = list(h.tree.predecessors(h.region_at(*DISC)))
    expect(lab.run(1)).to_contain_text(f"nodes {parent}")

    lab.run(2)
    expect(widget.find("#chosen")).to_have_text("Node 2, one of 2 chosen nodes")
    expect(widget.find("#attributes")).to_contain_text("warmth")
    expect(widget.find("#count")).to_have_value(str(len(h.leaves) - 1))
    assert widget.read("picture.camera.zoom") > 1

    widget.find("#picture-zoom [value=fit]").click()
    with page.expect_response(
        lambda response: response.request.method == "PUT" and "a.ipynb" in response.url
    ):
        press(page, "Control+s")
    press(page, "i", "Escape", "Escape", "Escape")  # the tool, the choice, the widget
    expect(lab.cells.first).to_be_focused()
    widget.find("#tools [value=inside]").click()
    prompt = lab.cells.first.locator(".jp-InputPrompt")
    before, marks = prompt.inner_text(), widget.host.evaluate_handle("(h) => h.inspector.state")
    press(page, "Shift+Enter")
    expect(prompt).not_to_have_text(before)
    assert marks.evaluate("(state) => state.marks") == []

    still = lab.run(3).frame_locator("iframe")
    expect(still.locator("h1")).to_have_text("still")
    expect(still.locator("#why")).to_contain_text("Why the map is")


def test_marks_by_mouse_and_keys_give_the_mask_that_is_shown(lab):
    lab.write(
        "view = saltree.inspect('a.saltree', marks='a.json')\nview",
        "np.save('mask.npy', view.mask())\njson.dump(view.marks, open('keywords.json', 'w'))",
    )
    lab.run(0)
    page, widget = lab.page, lab.widget()
    small = widget.read("picture.camera.frame.width")
    widget.find("#tools [value=inside]").click()
    assert widget.read("picture.camera.frame.width") > 1.5 * small
    widget.click(*DISC, click_count=2)
    widget.click(5, 5)
    press(page, "Control+z", "o")
    widget.drag((85, -3), (85, -2), (85, 10), (85, 20))  # it starts beside the picture
    widget.drag((10, 20), (10, 30), (10, 40))
    widget.click(*SQUARE)
    press(page, "e")
    widget.click(*SQUARE)
    press(page, "b")
    widget.drag((80, 70), (50, 50), (15, 8))
    widget.drag((40, 40), (40, 45))  # a slip
    press(page, "x", "z", "z", "y", "+")
    zoom = widget.read("state.zoom")
    page.keyboard.down(" ")
    widget.drag((40, 40), (40, 50))
    page.keyboard.up(" ")
    assert widget.read("state.zoom") != zoom
    press(page, "0")
    expected = [
        {"point": list(DISC), "label": True},
        {"line": [[85, 0], [85, 10], [85, 20]], "label": False},
        {"line": [[10, 20], [10, 30], [10, 40]], "label": False},
        {"box": [15, 8, 81, 71]},
    ]
    assert widget.read("state.marks") == expected

    widget.click(*GROUND, button="right")
    press(page, "Shift+ArrowRight", "o", "s", "Shift+ArrowRight", "Shift+ArrowRight", "Enter")
    point, line = widget.read("state.marks.slice(4)")
    assert point == {"point": list(GROUND), "label": False}
    assert [row for row, column in line["line"] if column > GROUND[1]] == [GROUND[0]] * 3

    lab.run(1)
    mask, h = np.load(lab.folder / "mask.npy"), saltree.load(lab.folder / "a.saltree")
    keywords = json.loads((lab.folder / "keywords.json").read_text())
    assert keywords["marks"] == [*expected, point, line]
    assert np.array_equal(mask, saltree.select(h, **keywords) > 0.5)
    assert (mask != (disc_and_square(0)[1] == 1)).mean() < 0.02
    widget.settle()
    assert np.array_equal(downloaded_picture(page, "mask") > 0, mask)

    lab.run(0)
    widget.settle()
    assert widget.read("state.marks") == keywords["marks"]
    widget.find("#views [value=cut]").click()
    widget.click(*SQUARE)
    lab.run(1)
    (node,) = widget.read("state.chosen")
    assert np.array_equal(np.load(lab.folder / "mask.npy"), h.mask(node))
    assert np.array_equal(downloaded_picture(page, "mask") > 0, h.mask(node))


def test_a_cell_sees_the_marks_that_were_made_while_the_kernel_was_busy(lab):
    lab.write(
        "view = saltree.inspect('a.saltree')\nview",
        BUSY,
        "print('clicks', len(view.marks['clicks']), view.mask()[48, 105])",
    )
    lab.run(0)
    widget = lab.widget()
    widget.find("#tools [value=inside]").click()
    widget.click(*DISC)
    widget.settle()
    lab.run(1, wait=False)
    while not (lab.folder / "busy").exists():
        lab.page.wait_for_timeout(50)
    for pixel in ((40, 30), (55, 45), SQUARE):
        widget.click(*pixel)
    expect(widget.find("#downloads [value=mask]")).to_be_disabled()
    output = lab.run(2, wait=False)
    expect(widget.find("#progress")).to_contain_text("the kernel is busy")
    (lab.folder / "busy").unlink()
    expect(output).to_contain_text("clicks 4 True")
    widget.settle()


def test_two_widgets_side_by_side_keep_each_others_marks(lab):
    both = f"[{annotator_of('shared')} for _ in 'ab']"
    lab.write(f"both = {both}\nipywidgets.HBox([each.widget for each in both])")
    lab.run(0)
    left, right = lab.widget(0), lab.widget(1)
    assert min(each.find("#picture").bounding_box()["width"] for each in (left, right)) > 400
    left.click(*DISC)
    left.settle()
    right.find("#classes button").last.click()
    right.click(*SQUARE)
    right.settle()
    left.click(*GROUND, button="right")
    left.settle()
    assert left.read("state.marks.map((mark) => mark.class)") == [*CLASSES, "disc"]
    press(lab.page, "x", "Control+z")
    left.settle()
    assert len(left.read("state.marks")) == 3
    right.find("#picture").focus()
    lab.page.wait_for_function(
        "(h) => h.inspector.state.marks.length === 3", arg=right.host.element_handle()
    )
    right.settle()
    assert np.array_equal(shown_objects(left), shown_objects(right))

    # Clear is undone even though it brings in a mark that this widget had not seen.
    left.click(*GROUND[::-1], button="right")
    left.settle()
    right.read("state.editMarks([])")
    right.settle()
    assert len(right.read("state.marks")) == 1
    right.find("button[value=undo]").click()
    right.settle()
    assert len(right.read("state.marks")) == 4


def test_two_labelled_pictures_outlive_the_kernel(lab):
    lab.write(
        f"import os, saltree\nprint(os.getpid())\nannotator = {annotator_of('marks')}\nannotator",
        "annotator.write('out')",
    )
    kernel = int(lab.run(0).locator("pre").first.inner_text())
    page, widget = lab.page, lab.widget()
    widget.click(*DISC)
    press(page, "2", "b")
    widget.drag((32, 90), (50, 100), (63, 121))
    press(page, "ArrowRight")
    expect(widget.find("#name")).to_have_text("b")
    press(page, "1", "p")
    widget.click(*DISC, click_count=2)
    press(page, "f")
    expect(widget.find("#objects select")).to_have_count(2)
    widget.settle()
    assert widget.find("#objects select").last.input_value() == MARKUP
    assert widget.find("img").count() == 0
    shown = shown_objects(widget)

    def written():
        expect(lab.run(1)).to_have_text("")
        coco = COCO(lab.folder / "out/coco.json")
        assert [each["name"] for each in coco.cats.values()] == CLASSES
        assert np.array_equal(sum(coco.annToMask(coco.anns[k]) * (k - 2) for k in (3, 4)), shown)
        masks = [np.asarray(Image.open(lab.folder / f"out/classes/{name}.png")) for name in "ab"]
        (lab.folder / "out").rename(lab.folder / f"out{len(list(lab.folder.glob('out*')))}")
        return coco.dataset, np.array(masks)

    dataset, masks = written()
    assert (masks != disc_and_square(0)[1]).mean() < 0.03

    os.kill(kernel, signal.SIGKILL)
    page.locator(".jp-Dialog button.jp-mod-accept").click()  # it tells of the restart
    widget.click(*SQUARE)
    press(page, "x")
    expect(widget.find("#progress")).to_contain_text("has stopped")
    lab.errors.clear()  # JupyterLab's own, about the lost kernel
    expect(lab.run(0).locator("pre").first).not_to_have_text(str(kernel))
    widget.settle()
    expect(widget.find("#name")).to_have_text("b")
    assert np.array_equal(shown_objects(widget), shown)
    again, same_masks = written()
    assert again == dataset
    assert np.array_equal(same_masks, masks)
