"""The inspector in a notebook: from Python, and in a JupyterLab that runs on this machine."""

import json
import os
import secrets
import subprocess
import sys
import time

import numpy as np
import pytest
from playwright.sync_api import expect

import saltree
from saltree.errors import HierarchyError, OptionError
from tests import pictures
from tests.viz.inspector.pages import at_pixel, downloaded_picture, drag, press

pytest.importorskip("anywidget")

WIDGET = "document.querySelector('[data-ready]').inspector"
CELLS = [
    "import numpy as np, saltree\nh = saltree.load('a.saltree')\nview = saltree.inspect(h)\nview",
    "print('nodes', view.nodes)",
    "saltree.score(h, lambda region: region.lab[1], 'warmth')\nview.refresh()\nview.nodes = [1, 2]",
    "np.save('mask.npy', view.mask())\nprint('marks', repr(view.marks))",
    "import sys\nsys.modules['anywidget'] = None\nsaltree.inspect(h, title='still')",
]


@pytest.fixture
def lab(browser, tmp_path):
    """Start JupyterLab on loopback, with settings of its own, and open a notebook of CELLS."""
    pytest.importorskip("jupyterlab")
    nbformat = pytest.importorskip("nbformat")
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    cells = list(map(nbformat.v4.new_code_cell, CELLS))
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=kernel), tmp_path / "a.ipynb")
    token, home = secrets.token_hex(), tmp_path / "home"
    folders = ["IPYTHONDIR", *(f"JUPYTER_{each}_DIR" for each in ("CONFIG", "DATA", "RUNTIME"))]
    environment = os.environ | dict.fromkeys(folders, str(home)) | {"JUPYTER_TOKEN": token}
    environment["PYTHONPATH"] = os.pathsep.join(sys.path)
    options = (
        "--no-browser --allow-root --ip=127.0.0.1 --port=0 --LabApp.extension_manager=readonly "
        "--LabApp.news_url=None --LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate "
        "--LanguageServerManager.autodetect=False --LabApp.expose_app_in_browser=True"
    )
    command = [sys.executable, "-m", "jupyterlab", *options.split()]
    with subprocess.Popen(command, cwd=tmp_path, env=environment) as server:
        try:
            page = browser.new_page(viewport={"width": 1400, "height": 1300})
            page.set_default_timeout(120_000)
            page.goto(f"{address_of(server, home)}doc/tree/a.ipynb?token={token}")
            page.locator(".jp-Notebook-ExecutionIndicator[data-status=idle]").wait_for()
            page.evaluate("jupyterapp.restored.then(() => {})")
            yield page
            page.close()
        finally:
            server.terminate()


def address_of(server, home):
    for _ in range(1200):
        assert server.poll() is None, "JupyterLab has stopped"
        if any(home.glob("jpserver-*-open.html")):  # written after the file that names the port
            return json.loads(next(home.glob("jpserver-*.json")).read_text())["url"]
        time.sleep(0.1)
    pytest.fail("JupyterLab did not start")


def run(page, index):
    """Run a cell, and return its output."""
    cell = page.locator(".jp-CodeCell").nth(index)
    page.evaluate(
        """async (index) => {
          const { content, sessionContext } = jupyterapp.shell.currentWidget;
          await sessionContext.ready;
          await sessionContext.session.kernel.info;
          content.activeCellIndex = index;
          jupyterapp.commands.execute("notebook:run-cell");
        }""",
        index,
    )
    cell.locator(".jp-InputPrompt", has_text=str(index + 1)).wait_for()
    return cell.locator(".jp-OutputArea")


def test_jupyterlab_leads_from_a_click_to_the_mask_in_python(lab, tmp_path):
    picture, disc = pictures.scene((96, 128))
    h = saltree.saliency(picture, "soh", return_graph=True)[1]
    saltree.save(h, tmp_path / "a.saltree")
    errors = []
    lab.on("pageerror", lambda error: errors.append(error.stack))
    run(lab, 0).locator("[data-ready]").wait_for()

    def at(row, column):
        lab.locator("#picture").scroll_into_view_if_needed()
        return at_pixel(lab, row, column, WIDGET)

    def answered():
        lab.locator("#progress", has_text="Selecting").wait_for(state="detached")
        expect(lab.locator("#progress")).to_have_text("")

    lab.mouse.click(*at(48, 64))
    press(lab, "ArrowUp", "a", "a", "[", "+")  # JupyterLab would add cells
    expect(lab.locator(".jp-CodeCell")).to_have_count(len(CELLS))
    parent = list(h.tree.predecessors(h.region_at(48, 64)))
    expect(run(lab, 1)).to_contain_text(f"nodes {parent}")

    run(lab, 2)
    expect(lab.locator("#chosen")).to_have_text("Node 2, one of 2 chosen nodes")
    expect(lab.locator("#attributes")).to_contain_text("warmth")
    expect(lab.locator("#count")).to_have_value(str(len(h.leaves) - 1))
    assert lab.evaluate(f"{WIDGET}.picture.camera.zoom") > 1
    lab.locator("#picture-zoom [value=fit]").click()

    lab.locator("#tools [value=inside]").click()
    lab.mouse.click(*at(48, 64))
    lab.mouse.click(*at(5, 5))
    lab.locator("#undo").click()
    lab.locator("#tools [value=outside]").click()
    drag(lab, at(85, 30), at(85, 35), at(85, 40))
    lab.locator("#picture").focus()
    press(lab, *["Shift+ArrowUp"] * 12, "Enter")
    press(lab, "Shift+Enter", "Shift+ArrowLeft", "Shift+ArrowLeft", "Enter")
    lab.locator("#tools [value=box]").press("Enter")
    press(lab, "Shift+ArrowLeft", "Enter", "Shift+ArrowLeft", "Shift+ArrowDown", "Enter")
    sizes = lab.evaluate(f"{WIDGET}.state.marks.map(({{ tool, pixels }}) => tool + pixels.length)")
    assert sizes[-2:] == ["outside3", "box2"]
    lab.locator("#undo").dblclick()
    drag(lab, at(80, 100), at(50, 50), at(15, 30))
    answered()
    marks = eval(run(lab, 3).get_by_text("marks").inner_text().removeprefix("marks"))
    assert [click[2] for click in marks["clicks"]] == [True, False]
    assert (marks["clicks"][0][:2], marks["box"]) == ([48, 64], [15, 30, 81, 101])
    (stroke,) = marks["background"]
    assert (stroke[0], stroke[-1], {row for row, _ in stroke}) == ([85, 30], [85, 40], {85})
    mask = np.load(tmp_path / "mask.npy")
    assert np.array_equal(mask, saltree.select(h, **marks) > 0.5)
    assert (mask != disc).mean() < 0.02
    assert np.array_equal(downloaded_picture(lab, "mask") > 0, mask)

    still = run(lab, 4).frame_locator("iframe")
    expect(still.locator("h1")).to_have_text("still")
    expect(still.locator("#why")).to_contain_text("Why the map is")
    assert errors == []


@pytest.mark.parametrize("model", ["soh", "hp", "logistic"])
def test_the_mask_is_that_of_the_chosen_nodes(scene, model):
    view = saltree.inspect(scene, model=model)
    h = view.graph
    assert (view.nodes, view.selection()) == ([], None)
    for nodes in ([0, h.root - 1], [h.root]):
        view.nodes = np.array(nodes)
        assert view.nodes == nodes
        assert np.array_equal(view.mask(), np.any([h.mask(node) for node in nodes], axis=0))


def test_with_nothing_marked_or_chosen_there_is_no_mask(tree):
    view = saltree.inspect(tree)
    with pytest.raises(OptionError, match="nothing is marked or chosen"):
        view.mask()
    view.widget.marks = [{"tool": "outside", "pixels": [[3, 3]]}]
    assert not view.mask().any()
    view.widget.marks = []
    with pytest.raises(OptionError, match="nothing is marked or chosen"):
        view.mask()


@pytest.mark.parametrize("length", [5, 30])
def test_strokes_on_both_sides_of_an_object_are_not_joined_across_it(length):
    picture, disc = pictures.scene((96, 128))
    view = saltree.inspect(picture, model="soh")
    left, right = ([[48, column], [48 + length, column]] for column in (4, 123))
    view.widget.marks = [
        {"tool": "inside", "pixels": [[40, 64]]},
        *({"tool": "outside", "pixels": stroke} for stroke in (left, right)),
    ]
    marks = json.loads(json.dumps(view.marks))
    assert marks == view.marks
    assert marks == {
        "clicks": [[40, 64, True]],
        "box": None,
        "foreground": [],
        "background": [left, right],
    }
    assert view.mask()[disc].mean() > 0.98
    np.testing.assert_array_equal(saltree.select(view.graph, **marks), view.selection())
    corrected = saltree.correct(view.graph, **marks)
    assert corrected[disc].mean() > 0.8
    assert (corrected[40, 64], corrected[50, 4], corrected[50, 123]) == pytest.approx((1, 0, 0))


def test_bad_nodes_are_refused_and_a_bad_mark_is_told_in_the_widget(tree):
    view = saltree.inspect(tree.subtree(tree.root - 1))
    with pytest.raises(HierarchyError, match="999"):
        view.nodes = [999]
    with pytest.raises(OptionError, match="a list"):
        view.nodes = 3
    outside = np.argwhere(view.graph.labels < 0)[:1].tolist()
    view.widget.marks = [{"tool": "inside", "pixels": outside}]
    assert "outside this subtree" in view.widget.selection["problem"]


def test_without_anywidget_it_is_a_page_that_names_the_extra(tree, monkeypatch):
    monkeypatch.setitem(sys.modules, "anywidget", None)
    view = saltree.inspect(tree, title='"><script>')
    assert view._repr_mimebundle_()["text/html"].count("<") == 2
    with pytest.raises(OptionError, match="extra notebook"):
        view.mask()
