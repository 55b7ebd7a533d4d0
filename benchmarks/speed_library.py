"""The cases of speed.py that run in Python. Each group gives its cases and its sizes of input."""

import pickle
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from baseline import baseline

import saltree
from saltree import cues
from saltree.backbones.dinov2 import PUBLISHED
from saltree.cues.distances import DISTANCES

LARGE_LEAVES = 2000


def model(name, **options):
    return partial(saltree.saliency, model=name, **options)


def models(inputs):
    own = {"bpt": saltree.bpt, "ucm": saltree.ucm, "pyramid": saltree.pyramid, "soh": model("soh")}
    own |= {f"hp, {each}": model("hp", fusion=each) for each in ("mean", "max", "bp", "lbp")}
    own |= {name: model(name) for name in ("logistic", "boosted", "compact")}
    own |= {"object_tree": saltree.object_tree}
    cases = {"baseline": (baseline, None)} | {name: (f, "baseline") for name, f in own.items()}
    return cases, {"small": (inputs.small, 3), "12 MP": ([inputs.large], 2)}


def dino(inputs):
    cases = {"dino": (model("dino", device="cpu"), None)}
    if find_spec("torch") and find_spec("transformers"):
        import torch
        from transformers import AutoModel

        torch.set_num_threads(1)
        network = AutoModel.from_pretrained(PUBLISHED, use_kernels=False).eval()
        pixels, peer = torch.randn(1, 3, 308, 308), "its backbone in PyTorch"
        one_pass = torch.inference_mode()(lambda _: network(pixels))
        cases = {peer: (one_pass, None), "dino": (cases["dino"][0], peer)}
    return cases, {"small": (inputs.small[:8], 3), "12 MP": ([inputs.large], 3)}


def results(inputs):
    """What people do with a map and its graph."""

    def scored(image):
        return image, *saltree.saliency(image, return_graph=True)

    def click(image, _, h):
        return saltree.select(h, [(len(image) // 2, image.shape[1] // 2, True)], guide=image)

    steps = {
        "top_objects": lambda image, saliency, h: saltree.top_objects(h),
        "select": click,
        "matte": lambda image, saliency, h: saltree.matte(image, saliency),
        "cutout": lambda image, saliency, h: saltree.cutout(image, saliency),
        "object_cutouts": lambda image, saliency, h: list(saltree.object_cutouts(image, h)),
        "crop": lambda image, saliency, h: saltree.crop(image, saliency, "1:1"),
    }
    cases = {name: (lambda given, step=step: step(*given), None) for name, step in steps.items()}
    small = list(map(scored, inputs.small[:8]))
    return cases, {"small": (small, 2), "12 MP": ([scored(inputs.large)], 1)}


def graph_sizes(inputs):
    def scored(image, n_regions):
        return saltree.saliency(image, "soh", n_regions=n_regions, return_graph=True)[1]

    return {
        "199 nodes": ([scored(image, 100) for image in inputs.small[:8]], 3),
        f"{2 * LARGE_LEAVES - 1:,} nodes": ([scored(inputs.large, LARGE_LEAVES)], 2),
    }


def all_cues(inputs):
    plain = (
        *(cues.LocalContrast, cues.GlobalContrast, cues.BoundaryPrior, cues.CenterPrior, cues.SOH),
        *(cues.ColorContrast, cues.ColorDistribution, cues.CenterBoundaryPrior, cues.Objectness),
        *(cues.Shape, cues.Appearance, cues.RangeContrast, cues.BorderLikeness, cues.ColorSpread),
        cues.BoundaryConnectivity,
    )
    of_another = (
        *(cues.Normalized, cues.ClusterSmoothing, cues.NeighborSmoothing),
        *(cues.Ranked, cues.Ancestral, cues.Context),
    )
    chosen = {
        "a plain function": lambda region: max(region.lab[1], 0),
        "one of its neighbors": lambda region: sum(each.area for each in region.neighbors),
    }
    chosen |= {kind.__name__: kind() for kind in plain}
    chosen |= {kind.__name__: kind("saliency") for kind in of_another}
    chosen["Products"] = cues.Products("lab")
    cases = {
        name: (partial(saltree.score, cue=cue, name="x"), None) for name, cue in chosen.items()
    }
    return cases, graph_sizes(inputs)


def distances(inputs):
    def between_200_pairs(distance, h):
        regions = saltree.Regions(h)
        return distance(regions, *np.random.default_rng(0).integers(len(h), size=(2, 200)))

    cases = {
        name: (partial(between_200_pairs, each), None if name == "emd" else "emd")
        for name, each in DISTANCES.items()
    }
    return cases, {size: (graphs[:2], 1) for size, (graphs, _) in graph_sizes(inputs).items()}


def graphs(inputs):
    def save_and_load(h):
        saltree.save(h, "a.saltree")
        return saltree.load("a.saltree")

    def with_pickle(h):
        Path("a.pickle").write_bytes(pickle.dumps(h))
        return pickle.loads(Path("a.pickle").read_bytes())

    cases = {
        "cut": lambda h: h.cut(12),
        "levels": lambda h: h.levels(),
        "pool": lambda h: saltree.pool(h, h.picture.lab),
        "paint": lambda h: saltree.paint(h, "soh"),
        "explain": lambda h: saltree.explain(h, 0),
        "correct": lambda h: saltree.correct(h, foreground=(0, 0)),
        "lift": lambda h: saltree.lift(h, dict.fromkeys(h.leaves, 0.5)),
        "link_nearest": lambda h: saltree.link_nearest(h.copy(), "lab", k=3, leaves=True),
        "join and split": lambda h: saltree.split(saltree.join([h, h])),
        "to_pandas": saltree.io.to_pandas,
        "inspect": lambda h: saltree.inspect(h, "a.html"),
        **{
            f"export {kind}": partial(saltree.export, path=f"a.{kind}")
            for kind in ("graphml", "gexf", "json", "dot", "csv", "npz")
        },
        "pickle and unpickle": with_pickle,
    }
    cases = {name: (function, None) for name, function in cases.items()}
    return cases | {"save and load": (save_and_load, "pickle and unpickle")}, graph_sizes(inputs)


def metrics(inputs):
    from metrics_agreement import score_with_pysodmetrics, score_with_saltree

    def scored(image, mask):
        levels = saltree.image.to_bytes(saltree.saliency(image, "soh"))
        return [(levels, np.uint8(255) * mask)]

    masks = [saltree.metrics.read_mask(pair.mask) for pair in inputs.pairs]
    large = saltree.saliency(inputs.large) > 0.5
    cases = {
        "PySODMetrics": (score_with_pysodmetrics, None),
        "saltree.metrics": (score_with_saltree, "PySODMetrics"),
    }
    small = list(map(scored, inputs.small, masks))
    return cases, {"small": (small, 3), "12 MP": ([scored(inputs.large, large)], 2)}


GROUPS = {
    "models": models,
    "dino": dino,
    "results": results,
    "cues": all_cues,
    "distances": distances,
    "graphs": graphs,
    "metrics": metrics,
}
