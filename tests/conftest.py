import matplotlib as mpl
import pytest
from hypothesis import HealthCheck, settings

import saltree
from tests import pictures

mpl.use("agg")
settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=30,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture
def scene():
    return pictures.scene()[0]


@pytest.fixture
def tree(scene):
    return saltree.bpt(scene, 12)


@pytest.fixture
def stack(tree):
    return tree.levels([12, 6, 3])


@pytest.fixture(scope="session")
def photo():
    return saltree.demo_photo()[::2, ::2]
