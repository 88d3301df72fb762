"""The reference of the API: the names in each package's `__all__`, as the source declares them."""

import ast
import inspect
import re
import sys
from functools import cache
from importlib import import_module
from itertools import pairwise
from pathlib import Path
from pkgutil import iter_modules

import dialects
from conversion import Op
from docs.reference.markup import code

_SPECIAL = ("__init__", "__getitem__", "__iter__")


def page():
    yield "# API"
    yield "The public names of each package. The classes of ops are in [Ops](ops.md)."
    folders = [found.name for found in iter_modules(dialects.__path__) if found.ispkg]
    folders.remove("common")
    framework = [
        "conversion",
        "conversion.analysis",
        "conversion.interpret",
        "conversion.releases",
        "conversion.support",
        "conversion.tblgen.ods",
        "conversion.testing",
        "conversion.cli",
    ]
    for package in map(import_module, [*framework, *(f"dialects.{name}" for name in folders)]):
        yield f"## `{package.__name__}`"
        yield inspect.getdoc(package)
        others = []
        for name in package.__all__:
            value = getattr(package, name)
            if isinstance(value, type) and issubclass(value, Op) and value.name:
                continue
            if (node := _definition(value)) is None:
                others.append(f"`{name}`")
            else:
                yield f"### `{name}`"
                yield from _describe(node)
        if others:
            yield f"### Constants and aliases\n\n{', '.join(others)}"


@cache
def _definitions(module):
    file = Path(sys.modules[module].__file__)
    source = file.with_name(file.name.partition(".")[0] + ".py")  # beside a compiled module too
    body = ast.parse(source.read_text(encoding="utf-8")).body
    return {node.name: node for node in body if isinstance(node, ast.ClassDef | ast.FunctionDef)}


def _definition(value):
    is_defined = inspect.isclass(value) or inspect.isroutine(value)
    is_ours = is_defined and value.__module__.partition(".")[0] in ("conversion", "dialects")
    return _definitions(value.__module__).get(value.__name__) if is_ours else None


def _describe(node):
    if isinstance(node, ast.FunctionDef):
        yield code(_signature(node), "python")
        yield ast.get_docstring(node)
        return
    bases = ", ".join(map(ast.unparse, node.bases))
    yield code(f"class {node.name}({bases})".removesuffix("()"), "python")
    yield ast.get_docstring(node)
    yield "\n".join(
        f"- `{member}`{': ' if text else ''}{' '.join(text.split())}"
        for member, text in _members(node).values()
    )


def _signature(node):
    returns = f" -> {ast.unparse(node.returns)}" if node.returns else ""
    return f"{node.name}({ast.unparse(node.args)}){returns}"


def _members(node):
    """The text and the docstring of each public member; of an overloaded one, the last."""
    members = _attributes(node.body, "")
    for method in (member for member in node.body if isinstance(member, ast.FunctionDef)):
        text = _signature(method).replace("(self, ", "(").replace("(self)", "()")
        if any(ast.unparse(mark).endswith("property") for mark in method.decorator_list):
            text = text.replace("() ->", ":")
        members[method.name] = text, ast.get_docstring(method) or ""
        if method.name == "__init__":
            members |= _attributes(method.body, "self.")
    return {name: each for name, each in members.items() if name[0] != "_" or name in _SPECIAL}


def _attributes(statements, prefix):
    """What the statements assign to names that start with `prefix`."""
    found = {}
    for statement, following in pairwise([*statements, None]):
        if isinstance(statement, ast.AnnAssign | ast.Assign):
            text = ast.unparse(statement)
            about = following.value.value if _is_docstring(following) else ""
            if name := re.match(rf"{re.escape(prefix)}(\w+)", text):
                shown = text.removeprefix(prefix).partition(" = ")[0] if prefix else text
                found[name[1]] = shown, about
    return found


def _is_docstring(node):
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
