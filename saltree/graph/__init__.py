"""The hierarchy graph: its constructor, views, cuts, levels, pooling and painting."""

from saltree.graph.build import from_merges
from saltree.graph.cut import Cut
from saltree.graph.hierarchy import Hierarchy
from saltree.graph.operations.lift import lift
from saltree.graph.operations.paint import paint
from saltree.graph.operations.pool import pool
from saltree.graph.region import Region
from saltree.graph.regions import Regions

__all__ = ["Cut", "Hierarchy", "Region", "Regions", "from_merges", "lift", "paint", "pool"]
