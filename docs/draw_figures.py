"""Draw the figures of the manual, mostly from its own code. Name some to draw only those.

Run it beside the folders images and masks, on which the network of `graph_learning` is trained.
"""

import contextlib
import re
import sys
import tempfile
from pathlib import Path
from types import SimpleNamespace

import matplotlib.pyplot as plt
import networkx as nx
import numpy as np
import skimage
from PIL import Image

import saltree
from saltree import viz

DOCS = Path(__file__).parent.resolve()
PHOTO = saltree.demo_photo()


def save(name):
    plt.savefig(DOCS / "images" / f"{name}.jpg", dpi=100, pil_kwargs={"quality": 85})
    plt.close()


def blocks_of(page):
    return re.findall(r"^```python\n(.*?)^```", (DOCS / page).read_text("utf-8"), re.S | re.M)


def first_block(page):
    """Run the code that a page starts with, and return its variables."""
    exec(blocks_of(page)[0], variables := {"__name__": "page"})
    return SimpleNamespace(**variables)


def panels(shown):
    """Draw pictures, maps and partitions side by side, under their titles."""
    _, axes = plt.subplots(1, len(shown), figsize=(3.3 * len(shown), 2.55), layout="constrained")
    for ax, (title, content) in zip(axes, shown.items(), strict=True):
        if isinstance(content, tuple):
            viz.plot_partition(*content, ax=ax)
        else:
            ax.imshow(content, cmap="gray")
        ax.set_title(title)
        ax.axis("off")
    return axes


def diagram(boxes, arrows, height):
    """Draw named boxes at places in 0-1, and labelled arrows that bend by the given amount."""
    _, ax = plt.subplots(figsize=(10, height), layout="constrained")
    style = {"boxstyle": "round,pad=0.9", "facecolor": "#e8f0f7", "edgecolor": "#35618a"}
    centered = {"ha": "center", "va": "center", "fontsize": 12}
    drawn = {name: ax.text(*place, name, bbox=style, **centered) for name, place in boxes.items()}
    for start, end, bend, label, place in arrows:
        line = {"arrowstyle": "-|>", "connectionstyle": f"arc3,rad={bend}", "color": "#35618a"}
        line |= {"patchA": drawn[start].get_bbox_patch(), "patchB": drawn[end].get_bbox_patch()}
        ax.annotate("", boxes[end], boxes[start], arrowprops=line | {"mutation_scale": 18})
        ax.text(*place, label, **centered | {"fontsize": 11})
    ax.axis("off")


def tinted(labels):
    return skimage.color.label2rgb(labels, PHOTO, alpha=0.45, bg_label=-1)


def demo():
    page = first_block("../README.md")
    shown = {"One graph": (page.h,), "A map": page.saliency, "Every object": PHOTO}
    names = np.unique(page.labels, return_inverse=True)[1].reshape(page.labels.shape)
    *_, things, labelled = panels(shown | {"Labels from clicks": tinted(names)})
    for found, color in zip(page.objects, ("cyan", "yellow", "lime"), strict=True):
        inner = skimage.morphology.isotropic_erosion(found.mask, 0 if color == "cyan" else 7)
        things.contour(inner, [0.5], colors=color, linewidths=2)
    for row, column, _ in page.clicks:
        labelled.plot(column, row, "wo", markeredgecolor="black")


def flow():
    pixels, nodes, edges = "PIXELS\narrays", "NODES\nattributes", "EDGES\nweights"
    cut, cue, scores = "values of one cut", "a cue", "scores of all scales"
    boxes = {pixels: (0.07, 0.75), nodes: (0.5, 0.75), edges: (0.93, 0.75)}
    boxes |= {cut: (0.25, 0.08), cue: (0.5, 0.08), scores: (0.75, 0.08)}
    arrows = [
        (pixels, nodes, -0.1, "pool: from each region's pixels", (0.28, 0.89)),
        (nodes, pixels, -0.1, "paint: from each pixel's regions", (0.26, 0.6)),
        (nodes, edges, -0.1, "weigh: from each edge's ends", (0.72, 0.89)),
        (edges, nodes, -0.1, "infer: agree along the edges", (0.74, 0.6)),
        (cut, nodes, 0, "lift", (0.31, 0.33)),
        (cue, nodes, 0, "score", (0.535, 0.33)),
        (scores, nodes, 0, "fuse", (0.7, 0.33)),
    ]
    diagram(boxes, arrows, 3.4)


def workers():
    boxes = {"your process": (0.08, 0.5), "workers": (0.5, 0.5), "folders": (0.93, 0.5)}
    arrows = [
        ("your process", "workers", -0.12, "code and names", (0.3, 0.9)),
        ("workers", "your process", -0.12, "scores and errors", (0.3, 0.1)),
        ("folders", "workers", 0.12, "pictures", (0.72, 0.9)),
        ("workers", "folders", 0.12, "results", (0.72, 0.1)),
    ]
    diagram(boxes, arrows, 1.7)


def training():
    boxes = {"frozen model": (0.1, 0.8), "your cues": (0.1, 0.2), "head": (0.5, 0.5)}
    boxes["true masks"] = 0.9, 0.5
    arrows = [
        ("frozen model", "head", 0, "log odds", (0.33, 0.78)),
        ("your cues", "head", 0, "scores", (0.33, 0.22)),
        ("true masks", "head", 0, "fit its weights", (0.69, 0.62)),
    ]
    diagram(boxes, arrows, 1.9)


def graph():
    page = first_block("guides/graph.md")
    nodes = {"A leaf": page.leaf, "An ancestor": page.path[5], "A higher one": page.path[-2]}
    masks = {
        name: PHOTO * (0.2 + 0.8 * page.h.mask(n)[..., None]) / 255 for name, n in nodes.items()
    }
    panels({"The leaves": (page.h,)} | masks)


def cues():
    panels({"The photo": PHOTO, "brighter": first_block("guides/cues.md").painted})


def learned_inference():
    learned = first_block("guides/learned-inference.md").saliency
    panels({"The photo": PHOTO, '"mean"': saltree.saliency(PHOTO, "soh"), '"learned"': learned})


def trees():
    page = first_block("guides/trees.md")
    panels(
        {
            "best_cut": (page.h, page.partition),
            "filter": (page.large,),
            "reorder": (page.by_size, 20),
        }
    )


def other_hierarchies():
    page = first_block("guides/other-hierarchies.md")
    contours = 1 - skimage.morphology.dilation(page.ucm2, np.ones((3, 3))) ** 0.25
    panels({"ucm2": contours, "12 regions": (page.h, 12), "3 regions": (page.h, 3)})


def saving():
    cut = first_block("guides/saving.md").cut
    ax = panels({"The photo": PHOTO, "Its cut, read from GraphML": PHOTO // 3 + 170})[1]
    places = {node: centroid[::-1] for node, centroid in cut.nodes(data="centroid")}
    nx.draw_networkx(cut, places, ax=ax, node_size=240, font_size=7, node_color="#cfe3f0")


def layers():
    page = first_block("guides/layers.md")
    panels({"The picture": page.wall, "Its depth": page.depth, "The map": page.saliency})


def objects():
    coins = saltree.read_image(skimage.data.coins())
    found = saltree.proposals(saltree.object_tree(coins), 24)
    axes = panels({"The picture": coins, "Its first 24 proposals": coins})
    for rank, each in enumerate(found, 1):
        axes[1].contour(each.mask, [0.5], colors="cyan", linewidths=1.5)
        axes[1].text(*np.argwhere(each.mask).mean(axis=0)[::-1], rank, ha="center", va="center")


def closer_look():
    page = first_block("guides/closer-look.md")
    panels({"One look": (page.h,), "A closer look": (page.closer,), "Its map": page.saliency})


def selecting():
    page = first_block("guides/selecting.md")
    clicks = page.clicks
    masks = [saltree.select(page.h, clicks[:k], guide=PHOTO) > 0.5 for k in (1, 2, 3)]
    shown = [np.where(mask[..., None], PHOTO, PHOTO // 4 + 170) for mask in masks]
    axes = panels({f"Click {k}": each for k, each in enumerate(shown, 1)})
    for count, ax in enumerate(axes, 1):
        for row, column, inside in clicks[:count]:
            ax.plot(column, row, "og" if inside else "Xb", mec="w")


def labelling():
    page = first_block("guides/labelling.md")
    axes = panels(
        {"The marks": PHOTO, "The labels": tinted(saltree.LabelImage.read(page.labels).values)}
    )
    for mark in page.marks:
        mark = mark if isinstance(mark, dict) else {"line": [mark[:2]], "label": mark[2]}
        axes[0].plot(*np.transpose(mark["line"])[::-1], "o-", color="cyan", markersize=4)
        axes[0].annotate(
            mark["label"], mark["line"][0][::-1], (4, 4), textcoords="offset points", color="cyan"
        )


def folders():
    photos = {"coffee": PHOTO, "astronaut": skimage.data.astronaut()}
    maps = {f"maps/{name}.png": saltree.saliency(photo) for name, photo in photos.items()}
    panels({f"photos/{name}.jpg": photo for name, photo in photos.items()} | maps)


def models():
    panels(
        {name: saltree.saliency(PHOTO, name) for name in ("compact", "boosted", "logistic", "soh")}
    )


def graph_learning():
    exec("\n".join(blocks_of("guides/graph-learning.md")[:2]), variables := {})
    saliency, h = saltree.saliency(PHOTO, "soh", return_graph=True)
    learned = saltree.saliency(PHOTO, variables["model"])
    axes = panels({"The leaves and their edges": PHOTO, "soh": saliency, "The network": learned})
    viz.plot_adjacency(h, ax=axes[0])


def comparing():
    """Paste shapes on photos that come with scikit-image, so that the true masks are known."""
    horse = Image.fromarray(~skimage.data.horse()).convert("L").resize((200, 164))
    scenes = [("grass", "chelsea", (90, 50)), ("brick", "coffee", (160, 70))]
    for k, (*names, place) in enumerate(scenes):
        photos = (Image.fromarray(getattr(skimage.data, name)()) for name in names)
        ground, coat = (photo.convert("RGB").resize((400, 260)) for photo in photos)
        mask = Image.new("L", ground.size)
        mask.paste(horse, place)
        saltree.write_png(f"horses/images/{k}.png", np.array(Image.composite(coat, ground, mask)))
        saltree.write_png(f"horses/masks/{k}.png", np.array(mask) > 127)
    methods = {"SOH": "soh", "HP": "hp", "Compact": "compact"}
    saltree.compare("horses/images", "horses/masks", methods, report="report")
    plt.figure(figsize=(11, 3.2), layout="constrained")
    plt.imshow(Image.open("report/grid.png"))
    plt.axis("off")


def tutorial():
    variables, count = {"__name__": "page"}, 0
    for block in blocks_of("tutorial.md"):
        exec(block, variables)
        if plt.get_fignums():
            save(f"tutorial-{(count := count + 1)}")


FIGURES = (
    demo,
    flow,
    workers,
    training,
    graph,
    cues,
    learned_inference,
    trees,
    other_hierarchies,
    saving,
)
FIGURES += layers, objects, closer_look, labelling, folders, models, graph_learning, comparing
FIGURES += selecting, tutorial

if __name__ == "__main__":
    start = Path.cwd()
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        Image.fromarray(PHOTO).save("photo.jpg", quality=95)
        for name in ("images", "masks"):
            Path(name).symlink_to(start / name)
        for draw in FIGURES:
            if draw.__name__ in sys.argv[1:] or not sys.argv[1:]:
                draw()
                if plt.get_fignums():
                    save(draw.__name__.replace("_", "-"))
