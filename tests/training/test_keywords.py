"""The training functions spell out their keywords for help(), so this keeps them alike."""

import inspect

import pytest

import saltree


@pytest.mark.parametrize("name", ["node_table", "train_recipe", "train_head", "train_fusion"])
def test_the_keywords_for_data_and_workers_are_those_of_train(name):
    def shared(function):
        parameters = inspect.signature(function).parameters
        names = list(parameters)
        return [
            parameters[n] for n in names[names.index("max_images") : names.index("progress") + 1]
        ]

    assert shared(getattr(saltree.training, name)) == shared(saltree.train)
