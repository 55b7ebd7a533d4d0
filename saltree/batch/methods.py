"""The methods of a comparison: what each is called, and what makes its maps."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

from saltree._internal.files import PathLike
from saltree._internal.parts import option_fields
from saltree.cues import Cue
from saltree.datasets.find import Files, Found, find_maps
from saltree.errors import OptionError
from saltree.image import ImageLike
from saltree.models import Model
from saltree.models.files.description import own_name
from saltree.models.saliency import checked_options, saliency
from saltree.models.shipped import MODELS, is_model_file

#: A model, a dict of the options of `saltree.saliency`, maps in files, or a function to a map.
Method: TypeAlias = Model | Cue | Mapping[str, Any] | PathLike | Files | Callable[[Any], ImageLike]
#: Each method's function from image to map, or its maps in files.
Makers = Mapping[str, Callable[[Any], ImageLike] | Found]


def makers_of(
    methods: Any, options: Mapping[str, Any], datasets: Iterable[str | None]
) -> list[Makers]:
    """Return the makers for each data set. None stands for the only one, which has no name."""
    named = _named(methods)
    if "model" in options and not any(isinstance(each, Mapping) for each in named.values()):
        raise OptionError("model= is for methods that are dicts of options; list other models")
    models = [each for each in named.values() if isinstance(each, Model)]
    for option in options:
        kinds = {(each.name, _settings(each).get(option)) for each in models}
        if len(kinds) > len({name for name, _ in kinds}):
            raise OptionError(f"{option}= is given for all methods, and they are to differ in it")
    if options and not any(map(_is_model, named.values())):
        raise OptionError(f"{', '.join(options)}: these options are for models among the methods")
    return [{name: _maker(named[name], options, each) for name in named} for each in datasets]


def path_for(dataset: str, path: PathLike) -> str:
    """Put a data set's name in the place of ``{dataset}``, or else take it for a subfolder."""
    text = os.fspath(path)
    return text.replace("{dataset}", dataset) if "{dataset}" in text else str(Path(text, dataset))


def _named(methods: Any) -> dict[str, Method]:
    if isinstance(methods, Mapping):
        names, listed = list(map(str, methods)), list(methods.values())
    else:
        is_one = isinstance(methods, str | os.PathLike) or not isinstance(methods, Iterable)
        listed = [methods] if is_one else list(methods)
        names = _told_apart(listed)
    named: dict[str, Method] = {}
    for name, method in zip(map(printable, names), listed, strict=True):
        while name in named:
            name += "'"
        named[name] = method
    if not named:
        raise OptionError("there is no method to score")
    return named


def _name(value: Any) -> str:
    if isinstance(value, Mapping):
        return ", ".join(f"{key}={_name(each)}" for key, each in value.items()) or "default"
    if isinstance(value, Model):
        return value.name
    return own_name(value) if isinstance(value, Cue) or hasattr(value, "__name__") else str(value)


def _told_apart(methods: list[Any]) -> list[str]:
    """Name each method. Copies of one model get the settings in which they differ."""
    names = list(map(_name, methods))
    settings = [_settings(each) if isinstance(each, Model) else {} for each in methods]
    for name, count in Counter(names).items():
        copies = [k for k, each in enumerate(names) if each == name and count > 1]
        for k in copies:
            own = settings[k].items()
            differs = {
                key: v for key, v in own if any(settings[j].get(key, v) != v for j in copies)
            }
            names[k] += f" ({_name(differs)})" if differs else ""
    # Cues of one class have one name, and differ in their parameters.
    counts = Counter(names)
    return [
        repr(method) if counts[name] > 1 and isinstance(method, Cue | Mapping) else name
        for name, method in zip(names, methods, strict=True)
    ]


def _settings(model: Model) -> dict[str, str]:
    parts = (model, model.builder, getattr(model.builder, "network", None), model.cue, model.fusion)
    settings = {
        option: _name(getattr(part, name))
        for part in parts
        for option, name in option_fields(part).items()
    }
    return settings | {
        "fusion": model.fusion.name,
        "hierarchy": model.builder.name or repr(model.builder),
    }


def _is_model(method: Method) -> bool:
    if isinstance(method, str | os.PathLike):
        return method in MODELS or is_model_file(os.fspath(method))
    return isinstance(method, Model | Cue | Mapping)


def _maker(
    method: Any, options: Mapping[str, Any], dataset: str | None
) -> Callable[[Any], ImageLike] | Found:
    if isinstance(method, Mapping):
        if twice := method.keys() & options.keys():
            raise OptionError(f"{min(twice)}= is given for all methods, and again for one")
        if for_all := method.keys() & {"layers", "transparency"}:
            raise OptionError(f"{min(for_all)}= is for all methods together, and not for one")
        return partial(saliency, **checked_options({**options, **method}))
    if _is_model(method):
        return partial(saliency, **checked_options({**options, "model": method}))
    if callable(method) and not isinstance(method, type):
        function: Callable[[Any], ImageLike] = method
        return function
    if not isinstance(method, str | os.PathLike | list | tuple):
        raise OptionError(f"a method is a model, maps in files or a function; got {method!r:.60}")
    if dataset is not None:
        if isinstance(method, list | tuple):
            raise OptionError("with named data sets, give a method's maps as a folder, not a list")
        method = path_for(dataset, method)
    if isinstance(method, str) and not Path(method).exists():
        raise OptionError(f"{method} is neither a folder nor a model ({', '.join(MODELS)})")
    return find_maps(method)


def printable(name: str) -> str:
    return os.fsencode(name).decode(errors="backslashreplace")
