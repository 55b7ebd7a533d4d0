"""A first cue
===========

Write a cue, check it, and combine it with SOH.
"""

import matplotlib.pyplot as plt

import saltree


@saltree.cue
def warmth(region):
    return max(region.lab[1], 0)


saltree.check_cue(warmth)
h = saltree.bpt(saltree.demo_photo())
saltree.score(h, saltree.cues.SOH() * warmth, name="mine", factors=True)

names = ["mine.global_contrast", "mine.center_prior", "mine.warmth", "mine"]
saltree.viz.plot_cues(h, names)
plt.savefig("own_cue.png")
