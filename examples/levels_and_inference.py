"""Levels and inference
====================

HP step by step: its levels, the four fusions, convergence, and a correction with two strokes.
"""

import matplotlib.pyplot as plt
import numpy as np

import saltree
from saltree.viz import plot_map, plot_partition

photo = saltree.demo_photo()
counts = [100, 25, 12, 3]
levels = saltree.models.hp(saltree.bpt(photo))
figure, axes = plt.subplots(4, 4, figsize=(12, 9), layout="constrained")

for count, (above, below) in zip(counts, axes[:2].T, strict=True):
    plot_partition(levels, count, ax=above).set_title(f"{count} regions")
    plot_map(saltree.paint(levels, "hp", cut=count), ax=below).set_title("their scores")

for fusion, ax in zip(["mean", "max", "bp", "lbp"], axes[2], strict=True):
    plot_map(saltree.saliency(levels, "hp", fusion=fusion), ax=ax).set_title(fusion)

both = ("inclusion", "adjacency")
for strength in (1, 10, 100):
    result = saltree.infer(levels, "hp", edges=both, adjacency=strength, method="loopy")
    axes[3, 0].semilogy(result.residuals, label=f"adjacency={strength}")
axes[3, 0].set(xlabel="iteration", ylabel="residual", title="loopy BP")
axes[3, 0].legend()

# Take in the whole cup and saucer, and drop the table. Points are (row, column).
strokes = {
    "foreground": [(25, 290), (150, 290), (200, 120), (340, 220), (350, 330), (230, 450)],
    "background": [(10, 20), (380, 30), (395, 560), (20, 570)],
}
result = saltree.infer(
    levels, "hp", "corrected", edges=both, adjacency=30, confidence=0.1, **strokes
)
axes[3, 1].imshow(photo)
axes[3, 1].set(title="two strokes", xticks=[], yticks=[])
for points, color in zip(strokes.values(), ["lime", "blue"], strict=True):
    axes[3, 1].plot(*np.transpose(points)[::-1], color=color, linewidth=3)
plot_map(saltree.paint(levels, "corrected", "leaves"), ax=axes[3, 2]).set_title("corrected")
spread = saltree.paint(levels, np.sqrt(result.variance), "leaves", normalize=True)
plot_map(spread, cmap="viridis", ax=axes[3, 3]).set_title("uncertainty")
figure.savefig("levels_and_inference.png")
