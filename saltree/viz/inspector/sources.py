"""The files in web/, which the page and the widget share."""

import re
from functools import cache
from importlib.resources import files

_IMPORT = re.compile(r'^import \{[^}]*\} from "\./(\w+\.js)";\n', re.MULTILINE)
_NAMED_EXPORT = re.compile(r"^export (?!default)", re.MULTILINE)


@cache
def source(name: str) -> str:
    return files(__package__).joinpath("web", name).read_text("utf-8")


@cache
def bundle(entry: str) -> str:
    """Join a module and all that it imports into one. No two of them may define the same name."""
    modules: dict[str, str] = {}

    def add(name: str) -> None:
        if name not in modules:
            text = source(name)
            for imported in _IMPORT.findall(text):
                add(imported)
            modules[name] = _NAMED_EXPORT.sub("", _IMPORT.sub("", text))

    add(entry)
    return "\n".join(modules.values())


def style() -> str:
    return "\n".join(map(source, ("layout.css", "controls.css", "details.css")))
