"""Time plain Python loops over the nodes of a hierarchy, and reading and building the graph.

To compare two versions, run it with each on the module path.
"""

import argparse
import time
from functools import partial

import networkx as nx

import saltree


def processor_milliseconds(function, rounds):
    function()
    times = []
    for _ in range(rounds):
        start = time.process_time()
        function()
        times.append(time.process_time() - start)
    return 1000 * min(times)


def visit_all(visit, nodes):
    for node in nodes:
        visit(node)


def loops(h):
    """Return what each loop does with a node."""
    tree, plain = h.tree, nx.DiGraph(h.tree)
    return {
        "h.root": lambda node: node != h.root,
        "h.region(n).area": lambda node: h.region(node).area,
        "h.region(n).position": lambda node: h.region(node).position,
        "h.region(n).parent": lambda node: h.region(node).parent,
        "h.region(n).children": lambda node: h.region(node).children,
        "h.region(n).ancestors": lambda node: h.region(node).ancestors,
        "h.region(n).neighbors": lambda node: h.region(node).neighbors,
        "h.mask(n)": h.mask,
        "nx.ancestors(h.tree, n)": lambda node: nx.ancestors(h.tree, node),
        "nx.descendants(h.tree, n)": lambda node: nx.descendants(h.tree, node),
        "nx.ancestors, on a view that is kept": lambda node: nx.ancestors(tree, node),
        "nx.descendants, on a view that is kept": lambda node: nx.descendants(tree, node),
        "nx.ancestors, on a plain DiGraph": lambda node: nx.ancestors(plain, node),
        "nx.descendants, on a plain DiGraph": lambda node: nx.descendants(plain, node),
    }


def steps(photo, h):
    def outline(region):
        return sum(region.edge(other)["boundary"] for other in region.neighbors)

    return {
        "Regions(h)": lambda: saltree.Regions(h),
        "h.cut(100)": lambda: h.cut(100),
        "a cue of region.neighbors": lambda: saltree.score(h, outline),
        "a cue of region.ancestors": lambda: saltree.score(h, lambda each: len(each.ancestors)),
        "a cue of region.pixels": lambda: saltree.score(h, lambda each: len(each.pixels)),
        "bpt of 500 leaves, then Regions": lambda: saltree.Regions(saltree.bpt(photo, 500)),
        'the same with adjacency="leaves"': lambda: saltree.Regions(
            saltree.bpt(photo, 500, adjacency="leaves")
        ),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--leaves", type=int, default=1000)
    parser.add_argument("--every", type=int, default=1, help="visit only every nth node")
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    photo = saltree.demo_photo()
    h = saltree.bpt(photo, arguments.leaves)
    nodes = list(h)[:: arguments.every]
    print(f"| Loop over {len(h):,} nodes, or step | ms |\n|---|---|")
    for title, visit in loops(h).items():
        took = processor_milliseconds(partial(visit_all, visit, nodes), arguments.rounds)
        print(f"| {title} | {took * len(h) / len(nodes):.1f} |")
    for title, step in steps(photo, h).items():
        print(f"| {title} | {processor_milliseconds(step, 3 * arguments.rounds):.2f} |")


if __name__ == "__main__":
    main()
