"""The option that imports a user's cues, and how they reach a model."""

import pkgutil
import sys
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from saltree.errors import OptionError

Cues = Annotated[
    list[str] | None,
    Option("--cue", metavar="MODULE:NAME", help="A cue of your own, such as my_cues:warmth."),
]


def import_cues(references: list[str] | None) -> dict[str, Any]:
    """Import each MODULE:NAME, looking in the working folder too, and return them by NAME."""
    cues = {}
    for reference in references or []:
        module, colon, name = reference.rpartition(":")
        if not colon:
            raise OptionError(f"--cue takes MODULE:NAME; got {reference!r}")
        if name in cues:
            raise OptionError(f"two of --cue are named {name}; rename one")
        source = Path(module)
        folder, module = (
            (source.parent, source.stem) if source.suffix == ".py" else (Path(), module)
        )
        sys.path.append(str(folder.resolve()))
        try:
            found = pkgutil.resolve_name(f"{module}:{name}")
            cues[name] = found() if isinstance(found, type) else found
        except SystemExit as error:
            why = 'importing it ran its script; put that under if __name__ == "__main__"'
            raise OptionError(f"--cue {reference}: {why}") from error
        except Exception as error:  # the user's module can raise anything
            raise OptionError(f"--cue {reference}: {type(error).__name__}: {error}") from error
        origin = getattr(sys.modules[module], "__file__", None)
        if source.suffix == ".py" and (not origin or Path(origin).resolve() != source.resolve()):
            raise OptionError(f"--cue {reference}: another module has that name; rename the file")
    return cues


def with_cues(options: dict[str, Any], cues: Iterable[Any]) -> dict[str, Any]:
    """Hand the user's cues to the model, if that is a file."""
    from saltree import models
    from saltree.models.shipped import is_model_file

    if not is_model_file(options.get("model")):
        return options
    return options | {"model": models.load_model(options["model"], cues)}


def with_scoring_cue(options: dict[str, Any], cues: Collection[Any]) -> dict[str, Any]:
    """Like `with_cues`, but without a model file one cue takes the place of the model's own."""
    from saltree.cues.base import as_cue
    from saltree.models.shipped import is_model_file

    model = options.get("model")
    if not cues or is_model_file(model):
        return with_cues(options, cues)
    if len(cues) > 1 or model not in (None, "soh", "hp"):
        raise OptionError(
            "--cue goes with a --model file that uses that cue; or give one alone, or with "
            "--model soh or hp, to score with it"
        )
    cue = as_cue(*cues)
    return options | ({"model": cue} if model is None else {"cue": cue})
