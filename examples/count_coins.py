"""Count coins
===========

Count the things in a picture, and outline each. Cells and pills work alike, but long, thin
things can come apart.
"""

import matplotlib.pyplot as plt
from skimage import data, segmentation

import saltree

picture = data.coins()
found = saltree.proposals(saltree.object_tree(picture), 200, overlap=False)
coins = [each for each in found if each.score > 0.3]
labels = sum(number * each.mask for number, each in enumerate(coins, 1))
plt.imshow(segmentation.mark_boundaries(picture, labels, mode="thick"))
plt.title(f"{len(coins)} coins")
plt.savefig("coins.png")
