"""A plain function gets the answers that `Hierarchy.region` gives."""

import copy

import pytest
from hypothesis import given

import saltree
from saltree.errors import HierarchyError
from tests.graph.test_region import NESTED, answers
from tests.pictures import pyramids


@given(NESTED | pyramids())
def test_a_visited_region_is_that_of_the_graph(h):
    h.add_edge(h.root, "sky", kind="mine")

    def visit(region):
        alone = h.region(region.node)
        assert region == copy.copy(region) == alone
        assert (answers(region), region.parent) == (answers(alone), alone.parent)
        return 0

    saltree.score(h, visit)


def test_a_wrong_attribute_is_refused_only_where_it_is_read(tree):
    tree.nodes[tree.root]["lab"] = 5
    saltree.score(tree, lambda region: region.lab[0] if region.is_leaf else 0, "light")
    with pytest.raises(HierarchyError, match=f"'lab' of node {tree.root}"):
        saltree.score(tree, lambda region: region.lab[0], "light")
    with pytest.raises(AttributeError, match="has no 'depth'"):
        saltree.score(tree, lambda region: region.depth, "light")
