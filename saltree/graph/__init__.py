"""The hierarchy graph: its constructor, views, cuts, levels, pooling and painting."""

from saltree.graph.assemble import from_merges
from saltree.graph.cut import Cut
from saltree.graph.hierarchy import Hierarchy
from saltree.graph.lifting import lift
from saltree.graph.painting import paint, pool
from saltree.graph.region import Region
from saltree.graph.regions import Regions

__all__ = ["Cut", "Hierarchy", "Region", "Regions", "from_merges", "lift", "paint", "pool"]
