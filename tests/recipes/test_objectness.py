from recipes.objectness import count_windows, fit_naive_bayes
from saltree.cues.papers.objectness import MEASURES
from tests import pictures


def test_fitting_objectness_learns_that_the_measures_favor_objects():
    scenes = (pictures.scene(seed=k, center=(0.5, 0.3 + k / 10)) for k in range(4))
    model = fit_naive_bayes(count_windows(*scene) for scene in scenes)
    assert model["prior_log_odds"] < 0
    assert all(model[name][0] < 0 < model[name][-1] for name in MEASURES)
