"""The command's flags, and its help."""

from collections.abc import Iterator, Sequence

from conversion.ir.builtin import NEWEST_RELEASE, OLDEST_RELEASE
from conversion.ir.diagnostics import did_you_mean
from conversion.passes.base import Pass
from conversion.passes.manager import PassManager, make_pass
from conversion.passes.options import OptionError, Options, describe_type, option
from conversion.registry import REGISTRY, load_plugin

COMMAND = "conversion-opt"


class Flags(Options):
    """Everything on the command line but the input and the passes."""

    o: str = option(default="-", help="Write to this file, and only on success.")
    syntax: int | None = option(default=None, help="Write for this LLVM release, 12 to 22.")
    pass_pipeline: str = option(default="", help="Run passes given as builtin.module(a,b{x=1}).")
    load_plugin: str = option(default="", help="Load a Python file or module; may be repeated.")
    allow_unregistered_dialect: bool = option(default=False, help="Keep unknown generic ops.")
    split_input_file: bool = option(default=False, help="Treat each // ----- chunk apart.")
    verify_diagnostics: bool = option(
        default=False, help="Match messages with expected-* comments."
    )
    verify_each: bool = option(default=True, help="Verify after each pass; on by default.")
    run: str | None = option(
        default=None, help="Run @main, or this function, and write what it prints."
    )
    check_passes: bool = option(
        default=False, help="Run each function before and after each pass, and compare."
    )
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
    mlir_timing: bool = option(default=False, help="Report the time of each stage.")
    mlir_disable_threading: bool = option(default=False, help="Accepted; there is one thread.")
    show_dialects: bool = option(default=False, help="List the dialects.")
    version: bool = option(default=False, help="Print the version.")
    help: str | None = option(default=None, help="Print this; --help=PASS explains a pass.")


_VALUE_MAY_FOLLOW = {"o", "syntax", "pass-pipeline", "load-plugin", "mlir-print-ir-before"}
_VALUE_MAY_FOLLOW |= {"mlir-print-ir-after", "mlir-elide-elementsattrs-if-larger"}
_WHEN_ALONE = {"help": "", "run": "main"}
_SHORT = {"h": "help", "p": "pass-pipeline"}


class CommandLine:
    """The arguments, read. Flags take one dash or two; passes run in the order given."""

    def __init__(self, arguments: Sequence[str]) -> None:
        given: dict[str, str | None] = {}
        passes: list[tuple[str, str]] = []
        inputs: list[str] = []
        rest = iter(arguments)
        for argument in rest:
            if argument == "--":
                inputs += rest
            elif argument == "-" or not argument.startswith("-"):
                inputs.append(argument)
            else:
                name, equals, text = argument[1:].removeprefix("-").partition("=")
                name = _SHORT.get(name, name)
                if name.replace("-", "_") not in Flags.field_defaults:
                    passes.append((name, text))
                    continue
                value = next(rest, None) if name in _VALUE_MAY_FOLLOW and not equals else None
                value = text if equals else value or _WHEN_ALONE.get(name)
                if name == "load-plugin" and value:
                    load_plugin(value)
                if name.startswith("mlir-print-ir") and name in _VALUE_MAY_FOLLOW and name in given:
                    value = f"{given[name]},{value}"
                given[name] = value
        if len(inputs) > 1:
            raise OptionError(f"expected one input file, but got {' and '.join(inputs)}")
        self.input = inputs[0] if inputs else "-"
        self.flags = flags = Flags.from_strings(given, COMMAND)
        if flags.syntax is not None and not OLDEST_RELEASE <= flags.syntax <= NEWEST_RELEASE:
            raise OptionError(f"--syntax takes a release from {OLDEST_RELEASE} to {NEWEST_RELEASE}")
        self.pipeline = _pipeline(flags, [_pass(name, text) for name, text in passes])


def _pass(name: str, text: str) -> Pass:
    kind = REGISTRY.pass_(name)
    if kind is None:
        known = [*REGISTRY.pass_names(), *(flag.replace("_", "-") for flag in Flags.field_defaults)]
        help = did_you_mean(f"--{name}", (f"--{flag}" for flag in known))
        raise OptionError(f"unknown pass or flag '--{name}'", help=help or f"see {COMMAND} --help")
    if kind.is_report and text and kind.field_defaults:
        return kind.from_strings({next(iter(kind.field_defaults)): text}, f"--{name}")
    return make_pass(name, text)


def _pipeline(flags: Flags, passes: list[Pass]) -> PassManager:
    if flags.pass_pipeline and not all(step.is_report for step in passes):
        raise OptionError("--pass-pipeline cannot be combined with flags for single passes")
    pipeline = PassManager.parse(flags.pass_pipeline) if flags.pass_pipeline else PassManager()
    pipeline.add(*sorted(passes, key=lambda step: step.is_report))
    pipeline.verify_each = flags.verify_each
    return pipeline


def summary(kind: type) -> str:
    """The first line of a docstring."""
    return (kind.__doc__ or "").strip().partition("\n")[0]


def _rows(kind: type[Options], prefix: str) -> Iterator[str]:
    for field, hint in kind.field_types().items():
        takes = describe_type(hint)
        value = {"true or false": "", "an integer": "=N", "a list with commas": "=A,B"}.get(
            takes, "=X"
        )
        choices = f" ({takes})" if value == "=X" and " or " in takes else ""
        name = f"{'-' if field == 'o' else prefix}{field.replace('_', '-')}{value}"
        yield f"  {name:<40} {kind.option_help.get(field, '')}{choices}"


def help_text(topic: str) -> str:
    """The help for the command, or for the pass called `topic`."""
    if topic:
        kind = REGISTRY.pass_(topic) or type(make_pass(topic))
        paragraphs = "\n".join(line.strip() for line in (kind.__doc__ or "").splitlines())
        return "\n".join([f"--{topic}: {paragraphs.strip()}", *_rows(kind, "")])
    lines = [f'usage: {COMMAND} [FILE] [--pass | --pass="a=1 b"]... [flag]...', "", "Passes:"]
    for name in REGISTRY.pass_names():
        if kind_ := REGISTRY.pass_(name):
            lines.append(f"  --{name:<38} {summary(kind_)}")
            names = [field.replace("_", "-") for field in kind_.field_defaults]
            lines += (f"        {' '.join(names[i : i + 3])}" for i in range(0, len(names), 3))
    return "\n".join([*lines, "", "Flags:", *_rows(Flags, "--")])
