import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

import saltree

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
expect.set_options(timeout=120_000)  # for a busy machine


@pytest.fixture(scope="module")  # Playwright holds an event loop, which other tests must not meet
def browser():
    if not CHROMIUM:
        pytest.skip("needs Chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-gpu"])


@pytest.fixture(scope="module")
def tab(browser):
    """One tab serves all tests of a file, since a new one is slow to start."""
    page = browser.new_page(offline=True)
    page.set_default_timeout(120_000)
    return page


@pytest.fixture
def show(tab, tmp_path):
    """Open a graph's page, and fail afterward on any error or request."""
    trouble, paths = [], []
    listeners = {
        "console": lambda message: message.type == "error" and trouble.append(message.text),
        "pageerror": lambda error: trouble.append(error.stack),
        "request": lambda request: request.is_navigation_request() or trouble.append(request.url),
    }
    for event, listener in listeners.items():
        tab.on(event, listener)
    tab.set_viewport_size({"width": 1280, "height": 720})
    tab.mouse.move(0, 0)

    def open_page(source, address="", **options):
        paths.append(tmp_path / f"{len(paths)}.html")
        saltree.inspect(source, paths[-1], **options)
        tab.goto(paths[-1].as_uri() + address)
        tab.wait_for_selector("body[data-ready]")
        return tab

    yield open_page
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert trouble == []


@pytest.fixture(scope="session")
def soh_graph(photo):
    return saltree.saliency(photo, "soh", return_graph=True)[1]


@pytest.fixture
def scored(soh_graph):
    return soh_graph.copy()
