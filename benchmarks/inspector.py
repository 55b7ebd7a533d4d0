"""Measure the inspector's size and time to redraw in headless Chromium, or take a screenshot."""

import argparse
import shutil
import tempfile
from pathlib import Path

import numpy as np
from common import table
from playwright.sync_api import sync_playwright

import saltree

ACTIONS = {
    "point": "state.set({ pointed: Math.round(state.model.root * share) })",
    "choose": "state.choose([Math.round(state.model.root * share)])",
    "cut": "state.setCut({ cut: Math.round(state.model.finest * share) })",
    "zoom": "[picture, tree].forEach(({ camera }) => camera.move(share < 0.5 ? 1.1 : 1 / 1.1))",
}
# Reading a pixel back makes a canvas finish its drawing.
REDRAW = """() => {
  const { state, picture, tree } = inspector;
  for (let k = 0; k < 20; k++) {
    const share = (k + 0.5) / 20;
    ACTION;
    state.flush();
    for (const canvas of [...picture.canvases, ...tree.canvases]) {
      canvas.getContext("2d").getImageData(0, 0, 1, 1);
    }
    document.body.offsetHeight;
  }
}"""


def open_page(browser, path, n_regions):
    saltree.inspect(saltree.demo_photo(), path, model="soh", n_regions=n_regions)
    page = browser.new_page(viewport={"width": 1400, "height": 860})
    page.goto(path.as_uri())
    page.wait_for_selector("body[data-ready]")
    session = page.context.new_cdp_session(page)
    session.send("Performance.enable")
    return page, session


def milliseconds(page, session, action):
    """Return the processor time of one redraw, which a busy machine does not change."""

    def clock():
        metrics = session.send("Performance.getMetrics")["metrics"]
        return next(each["value"] for each in metrics if each["name"] == "ThreadTime")

    start = clock()
    page.evaluate(REDRAW.replace("ACTION", action))
    return 1000 * (clock() - start) / 20


def screenshot(browser, path, output):
    saltree.inspect(saltree.demo_photo(), path, title="coffee.png", model="soh", hierarchy="ucm")
    page = browser.new_page(viewport={"width": 1400, "height": 860})
    page.goto(path.as_uri())
    page.wait_for_selector("body[data-ready]")
    page.screenshot(path=output, **({"quality": 90} if output.suffix == ".jpg" else {}))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--screenshot", type=Path)
    arguments = parser.parse_args()
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as folder:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        if arguments.screenshot:
            screenshot(browser, Path(folder, "a.html"), arguments.screenshot)
            return
        paths = {leaves: Path(folder, f"{leaves}.html") for leaves in (200, 2000)}
        pages = [open_page(browser, path, leaves) for leaves, path in paths.items()]
        rounds = [
            [[milliseconds(*page, action) for action in ACTIONS.values()] for page in pages]
            for _ in range(3)
        ]
        sizes = [f"{path.stat().st_size / 1e6:.2f}" for path in paths.values()]
    times = np.median(rounds, axis=0)
    rows = [
        [leaves, size, *(f"{ms:.0f}" for ms in each)]
        for leaves, size, each in zip(paths, sizes, times, strict=True)
    ]
    rows.append(["ratio", "", *(f"{ratio:.2f}" for ratio in times[1] / times[0])])
    print(table(["leaves", "MB", *(f"{name}, ms" for name in ACTIONS)], rows))


if __name__ == "__main__":
    main()
