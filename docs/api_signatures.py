"""Signatures for the API reference, as they are written in the source."""

import ast
import inspect
import re
import textwrap
from functools import cached_property


def as_text(node):
    """Return the source of a type, without the quotes of forward references."""
    text = ast.unparse(node)
    return text if "Literal" in text else text.replace("'", "")


class Verbatim(str):
    __repr__ = str.__str__


def as_written(value):
    """Return the annotations and defaults in the source of a function, or of a class's fields."""
    types, defaults = {}, {}
    for part in reversed(getattr(value, "__mro__", [value])):
        if not part.__module__.startswith("saltree"):
            continue
        top = ast.parse(textwrap.dedent(inspect.getsource(part))).body[0]
        for node in top.body if inspect.isclass(part) else [top]:
            if isinstance(node, ast.AnnAssign):
                types[node.target.id] = node.annotation
                defaults[node.target.id] = node.value
            elif isinstance(node, ast.FunctionDef) and (node is top or node.name == "__init__"):
                args = node.args
                types |= {a.arg: a.annotation for a in ast.walk(args) if isinstance(a, ast.arg)}
                types["return"] = node.returns if node is top else None
                names = [a.arg for a in args.args + args.kwonlyargs]
                values = args.defaults + args.kw_defaults
                defaults |= zip(reversed(names), reversed(values), strict=False)
    return (
        {key: Verbatim(as_text(node)) for key, node in types.items() if node},
        {key: ast.unparse(node) for key, node in defaults.items() if node},
    )


def function_of(member):
    if isinstance(member, property | cached_property):
        return getattr(member, "fget", None) or member.func
    return inspect.unwrap(getattr(member, "__func__", member))


def signature(value):
    """Return a signature as it is written. At run time, its aliases are expanded past reading."""
    types, defaults = as_written(value)
    if not types:
        return "()"
    parameters = [
        each.replace(annotation=types.get(name, each.empty), default=default(each, defaults))
        for name, each in inspect.signature(value).parameters.items()
        if name not in ("self", "cls") and not name.startswith("_")
    ]
    returns = types.get("return", inspect.Signature.empty)
    return str(inspect.Signature(parameters, return_annotation=returns))


def default(parameter, written):
    """Return a default's value if that is short, and else its source."""
    value = parameter.default
    if value is parameter.empty or re.fullmatch("[^<]{,40}", repr(value)):
        return value
    text = written.get(parameter.name, "...")
    return Verbatim("..." if text.startswith("field(") else text)
