"""A real JupyterLab on this machine, and ways to drive a notebook and its widgets."""

import json
import os
import secrets
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from tests.viz.inspector.pages import drag


@contextmanager
def notebook_in(folder, browser, width=1500, height=1100):
    """Start JupyterLab on loopback, with settings of its own, and open an empty notebook."""
    pytest.importorskip("jupyterlab")
    nbformat = pytest.importorskip("nbformat")
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    nbformat.write(nbformat.v4.new_notebook(metadata=kernel), folder / "a.ipynb")
    token, home = secrets.token_hex(), folder / "home"
    folders = ["IPYTHONDIR", *(f"JUPYTER_{each}_DIR" for each in ("CONFIG", "DATA", "RUNTIME"))]
    environment = os.environ | dict.fromkeys(folders, str(home)) | {"JUPYTER_TOKEN": token}
    environment["PYTHONPATH"] = os.pathsep.join(sys.path)
    options = (
        "--no-browser --allow-root --ip=127.0.0.1 --port=0 --LabApp.extension_manager=readonly "
        "--LabApp.news_url=None --LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate "
        "--LanguageServerManager.autodetect=False --LabApp.expose_app_in_browser=True"
    )
    command = [sys.executable, "-m", "jupyterlab", *options.split()]
    with subprocess.Popen(command, cwd=folder, env=environment) as server:
        try:
            page = browser.new_page(viewport={"width": width, "height": height})
            page.set_default_timeout(120_000)
            page.goto(f"{address_of(server, home)}doc/tree/a.ipynb?token={token}")
            page.locator(".jp-Notebook-ExecutionIndicator[data-status=idle]").wait_for()
            page.evaluate("jupyterapp.restored.then(() => {})")
            yield Notebook(page, folder)
            page.close()
        finally:
            server.terminate()


def address_of(server, home):
    for _ in range(3000):
        assert server.poll() is None, "JupyterLab has stopped"
        if any(home.glob("jpserver-*-open.html")):  # written after the file that names the port
            return json.loads(next(home.glob("jpserver-*.json")).read_text())["url"]
        time.sleep(0.1)
    pytest.fail("JupyterLab did not start")


class Notebook:
    def __init__(self, page, folder):
        self.page, self.folder, self.errors = page, folder, []
        self.cells = page.locator(".jp-CodeCell")
        page.on("pageerror", lambda error: self.errors.append(error.stack))

    def call(self, script, argument=None):
        """Run a function of the notebook's panel and the argument, once the kernel is ready."""
        return self.page.evaluate(
            f"""async (argument) => {{
              const panel = jupyterapp.shell.currentWidget;
              await panel.sessionContext.ready;
              await panel.sessionContext.session.kernel.info;
              return ({script})(panel, argument);
            }}""",
            argument,
        )

    def write(self, *sources):
        """Replace all cells."""
        self.call(
            """({ content: { model: { sharedModel: cells } } }, sources) => {
              const old = cells.cells.length;
              cells.insertCells(old, sources.map((source) => ({ cell_type: "code", source })));
              cells.deleteCellRange(0, old);
            }""",
            sources,
        )

    def run(self, index, wait=True):
        """Run a cell, and return its output."""
        self.call(
            """async ({ content }, [index, wait]) => {
              content.activeCellIndex = index;
              const done = jupyterapp.commands.execute("notebook:run-cell");
              if (wait) await done;
            }""",
            [index, wait],
        )
        return self.cells.nth(index).locator(".jp-OutputArea")

    def widget(self, index=0):
        return Widget(self.page, self.page.locator("[data-ready]").nth(index))


class Widget:
    def __init__(self, page, host):
        self.page, self.host, self.find = page, host, host.locator
        host.wait_for()

    def read(self, expression):
        """Evaluate an expression of the widget's `state` and `picture`."""
        return self.host.evaluate(f"({{ inspector: {{ state, picture }} }}) => {expression}")

    def at(self, row, column):
        """Return where a pixel of the input lies in the window."""
        self.find("#picture").scroll_into_view_if_needed()
        box = self.find("#picture").bounding_box()
        x, y = self.read(f"picture.pointOf([{row}, {column}])")
        return box["x"] + x, box["y"] + y

    def click(self, row, column, **options):
        self.page.mouse.click(*self.at(row, column), **options)

    def drag(self, *pixels):
        drag(self.page, *(self.at(*pixel) for pixel in pixels))

    def settle(self):
        """Wait until Python has answered the marks."""
        self.page.wait_for_function(
            """({ inspector: { state, link } }) => link.isIdle &&
              JSON.stringify(state.objects?.marks ?? state.answered) === JSON.stringify(state.marks)
            """,
            arg=self.host.element_handle(),
        )
        expect(self.find("#progress")).to_have_text("")
