"""Draw the figures of the README and the manual. Run it beside the folders images and masks."""

import re
import tempfile
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from PIL import Image
from skimage import data

import saltree
from saltree import viz

DOCS = Path(__file__).parent


def save(name):
    plt.savefig(DOCS / "images" / f"{name}.jpg", dpi=100, pil_kwargs={"quality": 85})
    plt.close()


def draw_results():
    photo = saltree.demo_photo()
    saliency, h = saltree.saliency(photo, return_graph=True)
    _, axes = plt.subplots(1, 4, figsize=(14, 2.65), layout="constrained")
    cut = Image.fromarray(saltree.cutout(photo, saliency))
    axes[0].imshow(photo)
    viz.plot_partition(h, 12, ax=axes[1])
    viz.plot_map(saliency, ax=axes[2])
    axes[3].imshow(Image.alpha_composite(Image.new("RGBA", cut.size, "#cfe3f0"), cut))
    for ax, title in zip(axes, ["Photo", "12 of its regions", "Saliency", "Cut-out"], strict=True):
        ax.set_title(title)
        ax.axis("off")
    save("demo")


def draw_tutorial():
    text, variables, count = (DOCS / "tutorial.md").read_text("utf-8"), {"__name__": "page"}, 0
    for block in re.findall(r"^```python\n(.*?)^```", text, re.S | re.M):
        exec(block, variables)
        if plt.get_fignums():
            save(f"tutorial-{(count := count + 1)}")


def draw_comparing():
    """Paste shapes on photos that come with scikit-image, so that the true masks are known."""
    horse = Image.fromarray(~data.horse()).convert("L").resize((200, 164))
    scenes = [
        (data.grass(), data.chelsea(), (90, 50)),
        (data.brick(), data.coffee(), (160, 70)),
    ]
    with tempfile.TemporaryDirectory() as folder:
        for k, (ground, coat, place) in enumerate(scenes):
            ground, coat = (
                Image.fromarray(p).convert("RGB").resize((400, 260)) for p in (ground, coat)
            )
            mask = Image.new("L", ground.size)
            mask.paste(horse, place)
            saltree.write_png(
                f"{folder}/images/{k}.png", np.array(Image.composite(coat, ground, mask))
            )
            saltree.write_png(f"{folder}/masks/{k}.png", np.array(mask) > 127)
        methods = {"SOH": "soh", "HP": "hp", "Compact": "compact"}
        saltree.compare(f"{folder}/images", f"{folder}/masks", methods, report=f"{folder}/report")
        grid = Image.open(f"{folder}/report/grid.png").convert("RGB")
    grid.save(DOCS / "images" / "comparing.jpg", quality=80)


def draw_graph_learning():
    text, variables = (DOCS / "guides" / "graph-learning.md").read_text("utf-8"), {}
    for block in re.findall(r"^```python\n(.*?)^```", text, re.S | re.M)[:2]:
        exec(block, variables)
    photo = saltree.demo_photo()
    saliency, h = saltree.saliency(photo, "soh", return_graph=True)
    _, axes = plt.subplots(1, 3, figsize=(11, 2.75), layout="constrained")
    viz.plot_adjacency(h, ax=axes[0]).set_title("The leaves and their edges")
    viz.plot_map(saliency, ax=axes[1]).set_title("soh")
    viz.plot_map(saltree.saliency(photo, variables["model"]), ax=axes[2]).set_title("The network")
    save("graph-learning")


if __name__ == "__main__":
    draw_results()
    draw_tutorial()
    draw_comparing()
    draw_graph_learning()
