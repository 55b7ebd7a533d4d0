"""Clusters of region colors, by scikit-learn, made repeatable and safe for few colors."""

import numpy as np

from saltree._internal.threads import one_thread
from saltree._internal.types import Floats, Ints


def nearest_cluster(colors: Floats, queries: Floats, n_clusters: int) -> tuple[Ints, Ints]:
    """Run k-means on `colors`, and return the cluster of each of them and of each query."""
    from sklearn.cluster import KMeans

    with one_thread("sklearn.cluster"):
        model = KMeans(_at_most(n_clusters, colors), n_init=1, random_state=0).fit(colors)
        return model.labels_, model.labels_ if queries is colors else model.predict(queries)


def mixture_posteriors(colors: Floats, queries: Floats, n_components: int) -> tuple[Floats, Floats]:
    """Fit a Gaussian mixture to `colors`, and return their posteriors and those of the queries."""
    from sklearn.mixture import GaussianMixture

    n_components = _at_most(n_components, colors)
    if n_components == 1:
        return np.ones((len(colors), 1)), np.ones((len(queries), 1))
    with one_thread("sklearn.cluster"):
        # A variance of one Lab unit keeps a component from collapsing onto a single region.
        model = GaussianMixture(n_components, reg_covar=1.0, tol=1e-2, random_state=0).fit(colors)
        own = model.predict_proba(colors)
        return own, own if queries is colors else model.predict_proba(queries)


def _at_most(count: int, colors: Floats) -> int:
    return min(count, len(np.unique(colors.round(3), axis=0)))
