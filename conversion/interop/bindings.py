"""Passing modules to and from MLIR's Python bindings and xDSL, none of which is a dependency."""

import re
import sys
from collections.abc import Callable
from importlib import import_module
from io import StringIO
from itertools import count
from typing import Any

from conversion.interop.generic_form import read_generic, write_generic
from conversion.interop.source_map import SourceMap
from conversion.ir.builtin import ModuleOp
from conversion.ir.file_info import NEWEST_RELEASE
from conversion.text.scanner import WORD

_BLOB_DEFINITION = rf'(?<=\n {{6}}){WORD}(?=: "0x)'

_Foreign = Any  # Any: an object of a package that is not a dependency


def from_bindings(module: _Foreign, *, syntax: int | None = None) -> ModuleOp:
    """A copy of a `Module` or an operation of MLIR's bindings, from whichever package.

    `syntax` is the bindings' LLVM release. By default it is inferred, as by `parse`.
    """
    if not hasattr(module, "operation"):
        raise TypeError(f"expected a Module of MLIR's bindings, but got {type(module).__name__}")
    text = module.operation.get_asm(print_generic_op_form=True, enable_debug_info=True)
    return read_generic(text, "MLIR's bindings", _known(syntax), SourceMap())


def to_bindings(module: ModuleOp, context: _Foreign, *, syntax: int | None = None) -> _Foreign:
    """A copy of the module, as a `Module` in that `Context` of MLIR's bindings.

    `syntax` is the bindings' LLVM release; by default, the one that the module was read as.
    """
    text = "".join(write_generic(module, _known(syntax)))
    return _module_class(context).parse(text, context=context)


def _known(release: int | None) -> int | None:
    return release and min(release, NEWEST_RELEASE)


def _module_class(context: _Foreign) -> _Foreign:
    """Each package has its own copy of the bindings, with `Module` beside `Context`."""
    for base in reversed(type(context).__mro__):
        found = getattr(sys.modules.get(base.__module__), "Module", None)
        if hasattr(found, "parse") and hasattr(context, "allow_unregistered_dialects"):
            return found
    raise TypeError(f"expected a Context of MLIR's bindings, but got {type(context).__name__}")


def from_xdsl(module: _Foreign, context: _Foreign = None) -> ModuleOp:
    """A copy of an xDSL module. Its resource blobs are those of `context`, or of xDSL's builtin."""
    stream = StringIO()
    printer = import_module("xdsl.printer").Printer(
        stream=stream, print_generic_format=True, print_debuginfo=True
    )
    printer.print_op(module)
    builtin = import_module("xdsl.dialects.builtin").Builtin
    printer.print_metadata([builtin] if context is None else context.loaded_dialects)
    return read_generic(stream.getvalue(), "xDSL", None, SourceMap())


def to_xdsl(module: ModuleOp, context: _Foreign = None) -> _Foreign:
    """A copy of the module in xDSL. The default context has all its dialects, and allows others."""
    if context is None:
        context = import_module("xdsl.context").Context(allow_unregistered=True)
        for name, factory in import_module("xdsl.dialects").get_all_dialects().items():
            context.register_dialect(name, factory)
    text = "".join(write_generic(module, NEWEST_RELEASE))
    interface = import_module("xdsl.dialect_interfaces.op_asm").OpAsmDialectInterface
    blobs = context.get_dialect("builtin").get_interface(interface)
    text = _with_new_blob_names(text, lambda name: blobs.lookup(name) is not None)
    return import_module("xdsl.parser").Parser(context, text).parse_module()


def _with_new_blob_names(text: str, is_taken: Callable[[str], bool]) -> str:
    """xDSL has one table of blobs for all modules, and overwrites a blob whose name is reused."""
    new_names = {name: name for name in re.findall(_BLOB_DEFINITION, text)}
    used = set(new_names)
    for name in filter(is_taken, new_names):
        candidates = (f"{name}_{number}" for number in count(1))
        new_names[name] = next(n for n in candidates if n not in used and not is_taken(n))
        used.add(new_names[name])
    mentions = rf"{_BLOB_DEFINITION}|(?<=dense_resource<){WORD}(?=>)"
    return re.sub(mentions, lambda found: new_names.get(found[0], found[0]), text)
