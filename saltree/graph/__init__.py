"""The hierarchy graph: its constructor, views, cuts, levels, pooling and painting."""

from saltree.graph.assemble import from_merges
from saltree.graph.hierarchy import Hierarchy
from saltree.graph.painting import paint, pool
from saltree.graph.region import Region
from saltree.graph.regions import Regions

__all__ = ["Hierarchy", "Region", "Regions", "from_merges", "paint", "pool"]
