"""The command's flags."""

from typing import Literal

from conversion.passes.options import Options, changed_fields, option

COMMAND = "conversion-opt"
TOOL_VARIABLE = "CONVERSION_OPT_WITH"
CHUNK_MARKER = "// -----"


class Flags(Options):
    """Everything on the command line but the input and the passes."""

    o: str = option(default="-", help="Write to this file, and only on success.")
    syntax: int | None = option(default=None, help="Write for this LLVM release, 12 to 22.")
    pass_pipeline: str = option(default="", help="Run passes given as builtin.module(a,b{x=1}).")
    with_: str = option(default="", help="Leave other passes and dialects to this mlir-opt.")
    emit_bytecode: bool = option(default=False, help="Have the tool of --with write bytecode.")
    load_plugin: str = option(default="", help="Load a Python file or module; may be repeated.")
    allow_unregistered_dialect: bool = option(default=False, help="Keep unknown generic ops.")
    no_implicit_module: bool = option(default=False, help="Take the file's one op as the root.")
    split_input_file: str = option(default="", help="Treat each // ----- chunk apart.")
    output_split_marker: str = option(default=CHUNK_MARKER, help="Write this between chunks.")
    verify_diagnostics: Literal["all", "only-expected"] | None = option(
        default=None, help="Match messages with expected-* comments."
    )
    verify_roundtrip: bool = option(default=False, help="Check that the input reads back.")
    verify_each: bool = option(default=True, help="Verify after each pass; on by default.")
    run: str | None = option(
        default=None, help="Run @main, or this function, and write what it prints."
    )
    jit: str | None = option(default=None, help="As --run, but compiled for this processor.")
    emit_llvm: bool = option(default=False, help="Write LLVM IR, lowering first if need be.")
    check_passes: bool = option(
        default=False, help="Run each function before and after each pass, and compare."
    )
    check_tolerance: float = option(default=0.0, help="Let --check-passes' floats differ by this.")
    trace_conversion: bool = option(default=False, help="Print each conversion's decisions.")
    mlir_print_op_generic: bool = option(default=False, help="Write the generic form.")
    mlir_print_debuginfo: bool = option(default=False, help="Write locations.")
    mlir_print_local_scope: bool = option(default=False, help="Write attributes without aliases.")
    mlir_elide_elementsattrs_if_larger: int | None = option(
        default=None, help="Leave out constants with more elements."
    )
    mlir_print_ir_before: tuple[str, ...] = option(
        default=(), help="Dump the IR before these passes."
    )
    mlir_print_ir_after: tuple[str, ...] = option(
        default=(), help="Dump the IR after these passes."
    )
    mlir_print_ir_before_all: bool = option(default=False, help="Dump the IR before every pass.")
    mlir_print_ir_after_all: bool = option(default=False, help="Dump the IR after every pass.")
    mlir_print_ir_after_change: bool = option(default=False, help="Only if the pass changed it.")
    mlir_print_ir_after_failure: bool = option(default=False, help="Dump it only if a pass fails.")
    mlir_print_ir_module_scope: bool = option(default=False, help="Dump the whole module.")
    mlir_timing: bool = option(default=False, help="Report the time of each stage.")
    mlir_disable_threading: bool = option(default=False, help="Accepted; there is one thread.")
    show_dialects: bool = option(default=False, help="List the dialects.")
    version: bool = option(default=False, help="Print the version.")
    help: str | None = option(default=None, help="Print this, or explain a pass.")

    @property
    def replacements(self) -> list[str]:
        """The flags given that write something else in place of the module."""
        given = {"--run": self.run, "--jit": self.jit, "--emit-llvm": self.emit_llvm or None}
        return [flag for flag, value in given.items() if value is not None]

    @property
    def dumps(self) -> dict[str, object]:
        """The `--mlir-print-ir-...` fields that are set."""
        return {field: v for field, v in changed_fields(self).items() if "_print_ir_" in field}
