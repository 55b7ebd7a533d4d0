"""Importing a user's models and cues as MODULE:NAME, and how the cues reach a model."""

import math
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


def _imported(flag: str, reference: str) -> Any:
    """Import MODULE:NAME, looking in the working folder too. A class gives an instance."""
    module, colon, name = reference.rpartition(":")
    if not colon:
        raise OptionError(f"{flag} takes MODULE:NAME; got {reference!r}")
    source = Path(module)
    folder, module = (source.parent, source.stem) if source.suffix == ".py" else (Path(), module)
    sys.path.append(str(folder.resolve()))
    try:
        found = pkgutil.resolve_name(f"{module}:{name}")
        found = found() if isinstance(found, type) else found
    except SystemExit as error:
        why = 'importing it ran its script; put that under if __name__ == "__main__"'
        raise OptionError(f"{flag} {reference}: {why}") from error
    except Exception as error:  # the user's module can raise anything
        raise OptionError(f"{flag} {reference}: {type(error).__name__}: {error}") from error
    origin = getattr(sys.modules[module], "__file__", None)
    if source.suffix == ".py" and (not origin or Path(origin).resolve() != source.resolve()):
        raise OptionError(f"{flag} {reference}: another module has that name; rename the file")
    if found is None:  # which would pass for an option that was not given
        raise OptionError(f"{flag} {reference}: it is None")
    return found


def import_if_own(flag: str, given: str | None) -> Any:
    """Import a MODULE:NAME. A built-in name stays, as does a model file such as C:/mine.json."""
    if given is None or given.lower().endswith(".json"):
        return given
    return _imported(flag, given) if ":" in given or given.endswith(".py") else given


def import_cues(references: list[str] | None) -> dict[str, Any]:
    """Import each MODULE:NAME, and return them by NAME."""
    cues = {}
    for reference in references or []:
        name = reference.rpartition(":")[2]
        if name in cues:
            raise OptionError(f"two of --cue are named {name}; rename one")
        cues[name] = _imported("--cue", reference)
    return cues


def with_cues(options: dict[str, Any], cues: Iterable[Any]) -> dict[str, Any]:
    """Hand the user's cues to the model, if that is a file."""
    from saltree import models
    from saltree.models.shipped import is_model_file

    if not is_model_file(options.get("model")):
        return options
    return options | {"model": models.load_model(options["model"], cues)}


def with_scoring_cues(options: dict[str, Any], cues: Collection[Any]) -> dict[str, Any]:
    """Like `with_cues`, but cues also multiply a trained cue, and one replaces an untrained one."""
    from saltree.cues.base import as_cue
    from saltree.models.learned.cue import holds_learned
    from saltree.models.shipped import get_model, is_model_file

    if not cues or is_model_file(options.get("model")):
        return with_cues(options, cues)
    name = options.get("model", "soh")
    model = get_model(name)
    if holds_learned(model.cue):
        cue = math.prod(map(as_cue, cues), start=model.cue)
    elif name in ("soh", "hp") and len(cues) == 1:
        cue = as_cue(*cues)
    else:
        raise OptionError(
            "--cue multiplies the cue of a trained --model, or goes with a --model file that uses "
            "it; or give one alone, or with --model soh or hp, to score with it"
        )
    return options | {"model": model.replace(cue=cue) if "model" in options else get_model(cue)}
