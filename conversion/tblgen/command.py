"""One run of the command: read the definitions, write the module, print the summary."""

import gc
import os
import signal
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from typing import NoReturn

from conversion import __version__
from conversion.cli.files import read_source
from conversion.ir.diagnostics import Diagnostic, IRError
from conversion.support.limits import room_for_ir
from conversion.tblgen.output import check_replaceable, write_module
from conversion.tblgen.python.module import Module
from conversion.tblgen.python.selection import Selection
from conversion.tblgen.python.summary import summary

COMMAND = "conversion-tblgen"
_TABLEGEN, _DUMP, _IRDL = (".td",), (".json",), (".irdl", ".mlir")


class _Flags(ArgumentParser):
    def __init__(self) -> None:
        about = "Write a Python module for a dialect that is defined in TableGen or in IRDL."
        super().__init__(COMMAND, description=about, allow_abbrev=False)
        add = self.add_argument
        add(
            "files",
            nargs="+",
            metavar="FILE",
            help="a .td file, its .json dump, or IRDL (.irdl, .mlir)",
        )
        add("-o", default="-", metavar="FILE", help="write to this file, and only on success")
        add("-I", action="append", default=[], metavar="DIR", help="look for included files here")
        add("-D", action="append", default=[], metavar="MACRO", help="define a macro for TableGen")
        add("--tblgen", metavar="PATH", help="the llvm-tblgen to run")
        add(
            "--dialect",
            action="append",
            default=[],
            metavar="NAME[=NEW]",
            help="import this dialect, under a new name if one is given; may be repeated",
        )
        add("--force", action="store_true", help="replace a generated module that was edited")
        add("-q", "--quiet", action="store_true", help="print no summary")
        add("--version", action="version", version=f"{COMMAND} {__version__}")

    def error(self, message: str) -> NoReturn:
        raise IRError(message, help=f"see {COMMAND} --help")


def main(arguments: Sequence[str]) -> int:
    """Runs the command in this process, and returns its exit status."""
    try:
        flags = _Flags().parse_intermixed_args(arguments)
        check_replaceable(flags.o, flags.files, flags.force)
        with room_for_ir():
            module = _import(flags)
            constants = module.used_constants()
            write_module(flags.o, module.text(constants))
    except IRError as error:
        _report(error.diagnostic)
        return 1
    except RecursionError:
        _report(Diagnostic("error", "the definitions nest too deeply, or refer to themselves"))
        return 1
    except SystemExit:  # after --help or --version
        return 0
    for warning in module.warnings:
        _report(warning)
    if not flags.quiet:
        print(*summary(module, constants), sep="\n", file=sys.stderr)
    return 0


def run() -> NoReturn:
    """The entry point."""
    gc.disable()
    for name in "SIGINT", "SIGPIPE":  # these end the command quietly, as they end any other
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), signal.SIG_DFL)
    status = main(sys.argv[1:])
    sys.stdout.flush()
    os._exit(status)  # without freeing the records, which takes as long as reading them


def _report(diagnostic: Diagnostic) -> None:
    print(diagnostic if diagnostic.origin.position else f"{COMMAND}: {diagnostic}", file=sys.stderr)


def _import(flags: Namespace) -> Module:
    selection, paths = Selection(flags.dialect), flags.files
    for path in paths:
        if not path.lower().endswith((*_TABLEGEN, *_DUMP, *_IRDL)):
            raise IRError(
                f"cannot tell what '{path}' holds", help="name a .td, .json, .irdl or .mlir file"
            )
    sources = list(map(read_source, paths))
    is_irdl = [path.lower().endswith(_IRDL) for path in paths]
    if all(is_irdl):
        from conversion.tblgen.irdl.importer import import_irdl

        return import_irdl(sources, selection)
    if any(is_irdl):
        raise IRError("IRDL and TableGen files cannot go into one module")

    from conversion.tblgen.tablegen.importer import import_records
    from conversion.tblgen.tablegen.records import Records

    files = []
    for path, source in zip(paths, sources, strict=True):
        if path.lower().endswith(_DUMP):
            files.append(Records(source))
        else:
            from conversion.tblgen.tool import dump_json, find_tool

            files.append(
                Records(dump_json(find_tool(flags.tblgen), path, flags.I, flags.D), source)
            )
    return import_records(files, selection)
