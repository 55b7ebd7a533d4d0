"""Scores of saliency maps against masks, for an image or a data set, and of segmentations."""

from saltree.image.masks import Mask
from saltree.image.masks.mask import read_mask
from saltree.metrics.benchmark import Benchmark
from saltree.metrics.comparison import Comparison, Difference
from saltree.metrics.evaluation import TITLES, Evaluation
from saltree.metrics.hierarchies import HierarchyScores, match_regions, score_hierarchy
from saltree.metrics.map_scores import MapScores, score_map
from saltree.metrics.mean_shift import mean_shift_segments, segment_precision_recall
from saltree.metrics.segmentation import SegmentationScores, score_segmentation
from saltree.metrics.thresholds import Curves, binarize

__all__ = [
    "TITLES",
    "Benchmark",
    "Comparison",
    "Curves",
    "Difference",
    "Evaluation",
    "HierarchyScores",
    "MapScores",
    "Mask",
    "SegmentationScores",
    "binarize",
    "match_regions",
    "mean_shift_segments",
    "read_mask",
    "score_hierarchy",
    "score_map",
    "score_segmentation",
    "segment_precision_recall",
]
