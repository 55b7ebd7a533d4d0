"""What a job's results depend on, as the text that goes into their stamps."""

import hashlib
import json
import os
from dataclasses import fields
from typing import Any, NamedTuple

from saltree._internal.files import source_digest
from saltree._internal.parts import walk
from saltree.builders import UCM
from saltree.models.files.description import Describer
from saltree.models.learned.classifiers import Stored


class Recipe(NamedTuple):
    """A digest of saltree's code and weights and of a job's options, with those of its model.

    No digest can see all that a user's code reads, so that code counts by name and parameters.
    """

    digest: str
    has_own_code: bool


def recipe_of(*options: Any) -> Recipe:
    foreign = []

    def weights(classifier: Any) -> str:
        if isinstance(classifier, Stored):
            arrays = (getattr(classifier, each.name).tobytes() for each in fields(classifier))
            return hashlib.sha256(b"".join(arrays)).hexdigest()
        from joblib import hash as hash_of_pickle

        foreign.append(classifier)
        return str(hash_of_pickle(classifier))

    describe = Describer(weights)
    text = json.dumps([source_digest(), describe(options)])
    reads_files = any(
        isinstance(part, UCM) and isinstance(part.contours, str | os.PathLike)
        for part in walk(options)
    )
    return Recipe(
        hashlib.sha256(text.encode()).hexdigest(), bool(describe.own or foreign or reads_files)
    )
