"""Scores of saliency maps against masks, for one image or a whole data set."""

from saltree.metrics.evaluation import TITLES, Evaluation
from saltree.metrics.map_scores import MapScores, score_map
from saltree.metrics.thresholds import Curves, binarize

__all__ = ["TITLES", "Curves", "Evaluation", "MapScores", "binarize", "score_map"]
