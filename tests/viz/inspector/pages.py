"""Reading and driving the inspector, as a page or as a widget."""

import base64
import json
import re
import zlib

import numpy as np
from PIL import Image

MARKUP = '=</script><img src=x onerror="throw 1"><!-- \'$title'


def graph_of(path):
    """Return what a page's file holds of its graph."""
    data = json.loads(re.search('application/json">(.*?)</script>', path.read_text("utf-8"))[1])
    return json.loads(zlib.decompress(base64.b64decode(data["graph"])))


def at_pixel(page, row, column, inspector="inspector"):
    """Return where a pixel of the input lies in the window."""
    return page.evaluate(
        f"""([row, column]) => {{
          const {{ picture }} = {inspector}, box = picture.element.getBoundingClientRect();
          const [x, y] = picture.pointOf([row, column]);
          return [box.x + x, box.y + y];
        }}""",
        [int(row), int(column)],
    )


def at_node(page, node):
    return page.evaluate(
        """(node) => {
          const { tree, state } = inspector, box = tree.element.getBoundingClientRect();
          const [x, y] = tree.scene.place(state.model.rowOf.get(node));
          return [box.x + x, box.y + y];
        }""",
        int(node),
    )


def drag(page, *points):
    page.mouse.move(*points[0])
    page.mouse.down()
    for point in points[1:]:
        page.mouse.move(*point)
    page.mouse.up()


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def view(page, name):
    page.locator(f"#views [value={name}]").click()


def chosen(page):
    return page.evaluate("inspector.state.chosen.map((row) => inspector.state.model.ids[row])")


def drawing(page, name, layer):
    """Return one of a view's canvases, as text that tells whether it has changed."""
    return page.evaluate(f"inspector.state.flush(), inspector.{name}.canvases[{layer}].toDataURL()")


def colors_at(page, pixels, layer=1):
    """Return the RGBA that a canvas of the picture has at these pixels of the input."""
    return np.array(
        page.evaluate(
            """([pixels, layer]) => {
              const { picture, state } = inspector;
              state.flush();
              const [width, height] = picture.canvasSize;
              const copy = new OffscreenCanvas(width, height).getContext("2d");
              copy.drawImage(picture.canvases[layer], 0, 0);
              const { data } = copy.getImageData(0, 0, width, height);
              return pixels.map((pixel) => {
                const [x, y] = picture.pointOf(pixel).map((at) => (at * devicePixelRatio) | 0);
                return [...data.slice(4 * (y * width + x), 4 * (y * width + x + 1))];
              });
            }""",
            [np.asarray(pixels).tolist(), layer],
        )
    )


def table(page):
    """Return each visible line and then the total, as (label, amount, is in a fold, bar)."""
    return page.locator("#explanation").evaluate(
        """(table) => [...table.querySelectorAll("tbody:not([hidden]), tfoot")].map((line) => [
          line.querySelector("td").innerText,
          Number(line.querySelector(".amount span").innerText),
          line.className === "inner",
          line.querySelector(".track i").getBoundingClientRect().width,
        ])"""
    )


def explained_pixel(page):
    return tuple(map(int, re.findall(r"\d+", page.locator("#where").inner_text())[:2]))


def download(page, kind):
    with page.expect_download() as started:
        page.locator(f"#downloads [value={kind}]").press("Enter")
    return started.value


def downloaded_picture(page, kind):
    with Image.open(download(page, kind).path()) as picture:
        return np.asarray(picture)
