"""Write a cue, check it, and combine it with SOH."""

import matplotlib.pyplot as plt

import saltree


@saltree.cue
def warmth(region):
    return max(region.lab[1], 0)


saltree.check_cue(warmth)
h = saltree.bpt(saltree.demo_photo())
saltree.score(h, saltree.cues.SOH() * warmth, name="mine", factors=True)

names = ["mine.global_contrast", "mine.center_prior", "mine.warmth", "mine"]
figure, axes = plt.subplots(1, len(names), figsize=(12, 2.4), layout="constrained")
for name, ax in zip(names, axes, strict=True):
    saltree.viz.plot_map(saltree.paint(h, name, normalize=True), ax=ax).set_title(name)
figure.savefig("own_cue.png")
