"""`--help`, from the docstrings and options of the passes."""

from collections.abc import Iterator, Sequence
from inspect import cleandoc
from textwrap import wrap

from conversion.cli.flags import COMMAND, Flags
from conversion.passes.manager import pass_named
from conversion.passes.options import Options, describe_type, option_name
from conversion.registry import REGISTRY

Row = tuple[str, str]

_WIDTH = 120
_USAGE = f"""usage: {COMMAND} [FILE] [--pass | --pass="a=1 b"]... [flag]...

Runs the passes in the order given. One marked * has options, which --help=PASS explains."""
_FLAG_TOPICS = {
    "o": "Flags for input and output",
    "split_input_file": "Flags for testing and debugging",
    "mlir_print_op_generic": "Flags for printing",
    "mlir_timing": "Other flags",
}
"""The heading that starts at each of these flags."""
_BY_FLAG = {
    "o": " FILE",
    "with_": "=TOOL",
    "load_plugin": "=FILE",
    "split_input_file": "[=MARKER]",
    "output_split_marker": "=MARKER",
    "verify_diagnostics": "[=only-expected]",
    "run": "[=FUNCTION]",
    "jit": "[=FUNCTION]",
    "help": "[=PASS]",
}
_BY_TYPE = {"true or false": "", "an integer": "=N", "a list with commas": "=A,B"}


def help_text(topic: str) -> str:
    """The help for the command, or for the pass called `topic`."""
    if topic:
        kind = pass_named(topic)
        about = f"--{topic}: {cleandoc(kind.__doc__ or '')}"
        options = list(_options(kind, "").values())
        return f"{about}\n\n{_section('Options', options)}" if options else about
    return "\n\n".join([_USAGE, *_pass_sections(), *_flag_sections()])


def _section(heading: str, rows: Sequence[Row]) -> str:
    indent, lines = " " * (max(len(name) for name, _ in rows) + 4), [f"{heading}:"]
    for name, text in rows:
        start = f"  {name}".ljust(len(indent))
        lines += wrap(
            text, _WIDTH, initial_indent=start, subsequent_indent=indent, break_on_hyphens=False
        ) or [start.rstrip()]
    return "\n".join(lines)


def _pass_sections() -> Iterator[str]:
    for topic, names in REGISTRY.passes_by_topic().items():
        yield _section(topic or "From plugins", list(map(_pass_row, names)))


def _pass_row(name: str) -> Row:
    kind = pass_named(name)
    summary = cleandoc(kind.__doc__ or "").partition("\n")[0]
    return f"--{name}{'*' if kind.field_defaults else ''}", summary


def _flag_sections() -> Iterator[str]:
    sections: list[tuple[str, list[Row]]] = []
    for field, row in _options(Flags, "--").items():
        if field in _FLAG_TOPICS:
            sections.append((_FLAG_TOPICS[field], []))
        sections[-1][1].append(row)
    return (_section(heading, rows) for heading, rows in sections)


def _options(kind: type[Options], dashes: str) -> dict[str, Row]:
    rows = {}
    for field, hint in kind.field_types().items():
        takes = describe_type(hint)
        placeholder = (kind is Flags and _BY_FLAG.get(field)) or _BY_TYPE.get(takes, "=X")
        choices = f" X is {takes}." if placeholder == "=X" and " or " in takes else ""
        name = f"{dashes[: len(field)]}{option_name(field)}{placeholder}"
        rows[field] = name, kind.option_help.get(field, "") + choices
    return rows
