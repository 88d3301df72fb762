"""The built-in dialects use the framework and the bufferizer as a plugin must: by their exports.

import-linter sees only the package in `from dialects.bufferization import X`. These tests see `X`.
"""

import ast
from functools import cache
from importlib import import_module
from pathlib import Path

ROOT = Path(__file__).parents[2]
PUBLIC = {
    "conversion",
    "conversion.analysis",
    "conversion.interpret",
    "conversion.releases",
    "conversion.support",
}
BUFFERIZATION = "dialects.bufferization"


def imports_of(path):
    """Each module that the file imports from, with the name; the name is "" for a whole module."""
    pending = [ast.parse(path.read_text(encoding="utf-8"))]
    for node in pending:
        if isinstance(node, ast.ImportFrom):
            yield from ((node.module, alias.name) for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from ((alias.name, "") for alias in node.names)
        pending += (
            inner for inner in ast.iter_child_nodes(node) if not isinstance(inner, ast.expr)
        )


@cache
def all_imports():
    paths = sorted(ROOT.glob("dialects/**/*.py"))
    return [(p.relative_to(ROOT), *found) for p in paths for found in imports_of(p)]


def imports_from(package):
    found = [each for each in all_imports() if f"{each[1]}.".startswith(f"{package}.")]
    assert len(found) > 100
    return found


@cache
def exports(package):
    """Each public name, with the module that defines it."""
    stub = Path(import_module(package).__file__).with_suffix(".pyi")
    return {name: module for module, name in imports_of(stub)}


def test_the_framework_is_imported_through_its_exports():
    assert not [
        (path, module, name)
        for path, module, name in imports_from("conversion")
        if module not in PUBLIC or (name and name not in exports(module))
    ]


def from_other_dialects():
    return [each for each in imports_from(BUFFERIZATION) if each[0].parts[1] != "bufferization"]


def test_other_dialects_import_only_what_bufferization_exports():
    assert not [
        (path, module, name)
        for path, module, name in from_other_dialects()
        if name not in exports(BUFFERIZATION) and name != "SPELLINGS"
    ]


def test_patterns_import_nothing_above_the_interface():
    above = tuple(
        f"{BUFFERIZATION}.{layer}."
        for layer in ("inplace", "deallocation", "optimize", "pipelines", "reports")
    )
    assert not [
        (path, name)
        for path, _, name in from_other_dialects()
        if "bufferize" in (path.stem, path.parent.name)
        and exports(BUFFERIZATION)[name].startswith(above)
    ]
