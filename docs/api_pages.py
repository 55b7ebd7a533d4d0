"""A Sphinx extension that writes the API reference into docs/api/, from the public names."""

import ast
import inspect
import re
import sys
import textwrap
from functools import cache, cached_property
from importlib import import_module
from pathlib import Path

from api_signatures import as_text, as_written, function_of, signature
from sphinx.pycode import ModuleAnalyzer
from sphinx.util import logging
from sphinx.util.nodes import make_refnode

PARTS = [
    "graph",
    "cues",
    "builders",
    "backbones",
    "models",
    "inference",
    "io",
    "metrics",
    "analysis",
    "matting",
    "datasets",
    "training",
    "viz",
    "batch",
    "image",
]
MODULES = ["saltree", *(f"saltree.{name}" for name in (*PARTS, "errors"))]


def exports(name):
    module = import_module(name)
    values = {key: getattr(module, key) for key in getattr(module, "__all__", vars(module))}
    return {k: v for k, v in values.items() if not (k.startswith("_") or inspect.ismodule(v))}


@cache
def public():
    """Map one full name of each public object, the first in `MODULES`, to the object."""
    found = {}
    for module in MODULES:
        for name, value in exports(module).items():
            if not (callable(value) and any(value is each for each in found.values())):
                found[f"{module}.{name}"] = value
    return found


@cache
def assignments():
    """Map the names of constants and type aliases to their source text and ``#:`` comment."""
    public()
    found = {}
    # The command line has aliases of its own, but no public module imports it.
    for module in sorted(name for name in sys.modules if name.startswith("saltree.")):
        analyzer = ModuleAnalyzer.for_module(module)
        for node in ast.parse(analyzer.code).body:
            match node:
                case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(
                    ast.Name(name), _, value
                ) if value:
                    comment = analyzer.find_attr_docs().get(("", name), [])
                    found[module, name] = as_text(value), "\n".join(comment)
    return found


def members(cls):
    """Yield a class's methods and properties, less those that a public base documents."""
    bases = [b for b in cls.__mro__[1:] if is_public(b) or not b.__module__.startswith("saltree")]
    own = {}
    for each in cls.__mro__:
        if each not in bases:
            own |= {name: member for name, member in vars(each).items() if name not in own}
    for name, member in own.items():
        is_code = inspect.isfunction(function_of(member)) and not name.startswith("_")
        if is_code and (member.__doc__ or not any(hasattr(base, name) for base in bases)):
            yield name, member


def is_public(value):
    return any(value is each for each in public().values())


def entry(name, value):
    """Return the reST of a public object."""
    if not (inspect.isclass(value) or inspect.isfunction(value)):
        return constant(name, value)
    if inspect.isfunction(value):
        return f".. autofunction:: {name}{signature(value)}\n"
    base = next(filter(is_public, value.__mro__[1:]), None)
    parts = [f"A kind of `{base.__name__}`.\n"] if base else []
    for key, member in members(value):
        function = function_of(member)
        if isinstance(member, property | cached_property):
            kind = as_written(function)[0].get("return", "")
            text = textwrap.indent(inspect.getdoc(function) or "", "   ")
            parts.append(f".. py:property:: {key}\n   :type: {kind}\n\n{text}\n")
        else:
            parts.append(f".. automethod:: {key}{signature(function)}\n")
    kind = "exception" if issubclass(value, Exception) else "class"
    body = textwrap.indent("\n".join(parts), "   ")
    return f".. auto{kind}:: {name}{signature(value)}\n\n{body}"


def constant(name, value):
    """Return the reST of a constant or a type alias."""
    module = next(m for m, key in assignments() if key == name and value_of(m, key) is value)
    text, comment = assignments()[module, name]
    text = repr(value) if isinstance(value, dict | int | str) else text
    return f".. py:data:: {name}\n   :value: {text}\n\n{textwrap.indent(comment, '   ')}\n"


def value_of(module, name):
    return getattr(sys.modules[module], name, None)


def aliases(text):
    """Return the reST of the type aliases that `text` uses, and of those that they use."""
    listed = {name.rpartition(".")[2] for name in public()}
    modules = {}
    for (module, name), (source, _) in assignments().items():
        if re.match("[A-Z][a-z]", name) and name not in listed and "TypeVar" not in source:
            modules.setdefault(name, []).append(module)
    found, pending = {}, [text]
    while pending:
        for name in (set(re.findall(r"\w+", pending.pop())) & modules.keys()) - found.keys():
            if len(modules[name]) == 1:
                found[name] = constant(name, value_of(modules[name][0], name))
            else:
                uses = [f"   In ``{m}``: ``{assignments()[m, name][0]}``\n" for m in modules[name]]
                found[name] = "\n".join([f".. py:data:: {name}\n", *uses])
            pending.append(found[name])
    return [found[name] for name in sorted(found)]


def write_pages(app):
    pages = {}
    for module in MODULES:
        pages[module] = [f"{module}\n{'=' * len(module)}\n", f".. automodule:: {module}\n"]
        names = sorted(exports(module), key=str.lower)
        own = [name for name in names if f"{module}.{name}" in public()]
        if others := [f"`{name}`" for name in names if name not in own]:
            pages[module].append(f"This module also exports {', '.join(others)}.\n")
        pages[module] += [entry(name, public()[f"{module}.{name}"]) for name in own]
    used = aliases("".join(part for page in pages.values() for part in page))
    pages["types"] = ["Type aliases\n============\n", "Signatures use these names.\n", *used]
    folder = Path(app.srcdir, "api")
    folder.mkdir(exist_ok=True)
    for old in folder.glob("*.rst"):
        old.unlink()
    for name, parts in pages.items():
        (folder / f"{name}.rst").write_text("\n".join(parts), encoding="utf-8")


def add_contents(app, page, source):
    if page == "reference/api":
        pages = [f"/api/{name}" for name in (*MODULES, "types")]
        source[0] += "\n".join(["\n```{toctree}", ":maxdepth: 1", *pages, "```"])


def unlink_parameters(app, what, name, value, options, lines):
    """Keep a parameter such as `cue` from linking to the function of the same name."""
    if what in ("function", "method", "class"):
        for parameter in inspect.signature(value).parameters:
            lines[:] = [re.sub(f"(?<!`)`{parameter}`(?!`)", f"``{parameter}``", s) for s in lines]


def escape_bars(app, what, name, value, options, lines):
    """Let |x| be a norm, and not one of reST's substitutions."""
    code_or_bar = re.compile(r"(``.*?``|`.*?`|^\s*(?:>>>|\.\.\.).*)|\|")
    lines[:] = [code_or_bar.sub(lambda match: match[1] or r"\|", line) for line in lines]


def link_across_modules(app, env, node, text):
    """Resolve a name to wherever its object is documented, as `Cue` or `saltree.cues.Cue`."""
    if node["refdomain"] != "py":
        return None
    target = node["reftarget"]
    name = re.sub(f"^({'|'.join(reversed(MODULES))})[.]", "", target)
    objects = env.domains["py"].objects
    for module in MODULES:
        if found := objects.get(f"{module}.{name}"):
            return make_refnode(app.builder, node["refdoc"], found.docname, found.node_id, text)
    if target.startswith("saltree."):
        logging.getLogger(__name__).warning("%s is not public", target, location=node)
    return None


def setup(app):
    app.connect("builder-inited", write_pages)
    app.connect("source-read", add_contents)
    app.connect("autodoc-process-docstring", unlink_parameters)
    app.connect("autodoc-process-docstring", escape_bars)
    app.connect("missing-reference", link_across_modules)
