"""Label from an example
=====================

Label one view of a scene by a few strokes, and let it be the example for another view.
"""

import matplotlib.pyplot as plt
import numpy as np
import skimage

import saltree

first = saltree.demo_photo()
second = skimage.transform.rotate(first[:, ::-1], 20, mode="edge", preserve_range=True)
second = second[:, 50:].astype(np.uint8)
strokes = [
    {"line": [(330, 30), (30, 30), (10, 150)], "label": "table"},
    {"line": [(20, 480), (200, 560), (380, 520)], "label": "table"},
    {"line": [(150, 130), (260, 110), (350, 260)], "label": "saucer"},
    {"line": [(170, 450), (300, 430)], "label": "saucer"},
    {"line": [(130, 195), (50, 290), (130, 390)], "label": "cup"},
    {"line": [(215, 340), (230, 290), (270, 215)], "label": "cup"},
    {"line": [(140, 240), (140, 340)], "label": "coffee"},
    {"line": [(295, 350), (255, 365)], "label": "spoon"},
    {"line": [(75, 414), (90, 408)], "label": "spoon"},
]

h = saltree.object_tree(first)
labels, marked = saltree.label(h, strokes, return_details=True)
_, found = saltree.label(saltree.object_tree(second), examples=[(h, labels)], return_details=True)

figure, axes = plt.subplots(1, 2, figsize=(9, 3.4), layout="constrained")
views = {"from strokes": (first, marked), "from the example": (second, found)}
for ax, (title, (photo, details)) in zip(axes, views.items(), strict=True):
    ax.imshow(skimage.color.label2rgb(details.image.values, photo, alpha=0.45))
    ax.plot(*details.next_click[::-1], "w*", markersize=12)
    ax.set(title=f"{title}; * is the best next click", xticks=[], yticks=[])
for stroke in strokes:
    axes[0].plot(*np.transpose(stroke["line"])[::-1], "w")
figure.savefig("labelled.png")
