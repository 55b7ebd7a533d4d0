"""Draw the figures of the README and the tutorial. Run it beside the folders images and masks."""

import re
from pathlib import Path

import matplotlib.pyplot as plt
from PIL import Image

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


if __name__ == "__main__":
    draw_results()
    draw_tutorial()
