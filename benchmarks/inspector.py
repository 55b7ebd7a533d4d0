"""Measure the inspector's size and its time a frame in headless Chromium, or take a screenshot."""

import argparse
import shutil
import tempfile
from pathlib import Path

import numpy as np
from common import table
from playwright.sync_api import sync_playwright

import saltree

# Each action is followed by one frame, so a result of 17 ms is the display's own rate.
TIME_FRAMES = """async (action) => {
  const slider = document.getElementById("cut"), { model } = inspector, times = [];
  for (let k = 0; k < 60; k++) {
    const start = performance.now();
    if (action === "point") inspector.point(Math.round((model.root * k) / 59));
    else { slider.value = Math.round((slider.max * k) / 59); inspector.readControls(); }
    await new Promise(requestAnimationFrame);
    times.push(performance.now() - start);
  }
  return times;
}"""


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--screenshot", type=Path)
    arguments = parser.parse_args()
    rows = []
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as folder:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page, path = (
            browser.new_page(viewport={"width": 1400, "height": 860}),
            Path(folder, "a.html"),
        )
        for n_regions in (100, 2000):
            options = {"model": "soh", "hierarchy": "ucm" if n_regions == 100 else "bpt"}
            saltree.inspect(
                saltree.demo_photo(), path, title="coffee.png", n_regions=n_regions, **options
            )
            page.goto(path.as_uri())
            page.wait_for_selector("body[data-ready]")
            if arguments.screenshot and n_regions == 100:
                page.get_by_label("Adjacency").check()
                page.screenshot(path=arguments.screenshot)
                page.get_by_label("Adjacency").uncheck()
            medians = [np.median(page.evaluate(TIME_FRAMES, each)) for each in ("point", "slide")]
            rows.append(
                [n_regions, f"{path.stat().st_size / 1e6:.2f}", *(f"{ms:.0f}" for ms in medians)]
            )
    print(table(["leaves", "MB", "pointing, ms a frame", "slider, ms a frame"], rows))


if __name__ == "__main__":
    main()
