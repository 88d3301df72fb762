"""`--help`, from the docstrings and options of the passes."""

from collections.abc import Iterator
from inspect import cleandoc
from textwrap import wrap

from conversion.cli.flags import COMMAND, Flags
from conversion.passes.manager import pass_named
from conversion.passes.options import Options, describe_type, option_name
from conversion.registry import REGISTRY

_WIDTH, _NAME_WIDTH = 120, 42
_BY_FLAG = {
    "o": " FILE",
    "with_": "=TOOL",
    "load_plugin": "=FILE",
    "split_input_file": "[=MARKER]",
    "output_split_marker": "=MARKER",
    "verify_diagnostics": "[=only-expected]",
    "run": "[=FUNCTION]",
    "help": "[=PASS]",
}
_BY_TYPE = {"true or false": "", "an integer": "=N", "a list with commas": "=A,B"}


def help_text(topic: str) -> str:
    """The help for the command, or for the pass called `topic`."""
    if topic:
        kind = pass_named(topic)
        about = f"--{topic}: {cleandoc(kind.__doc__ or '')}"
        options = "\n".join(_options(kind, ""))
        return f"{about}\n\nOptions:\n{options}" if options else about
    usage = f'usage: {COMMAND} [FILE] [--pass | --pass="a=1 b"]... [flag]...'
    passes, flags = "\n".join(_passes()), "\n".join(_options(Flags, "--"))
    return f"{usage}\n\nPasses [and their options]:\n{passes}\n\nFlags:\n{flags}"


def _row(name: str, text: str) -> list[str]:
    start = f"  {name} ".ljust(_NAME_WIDTH)
    indent = " " * _NAME_WIDTH
    lines = wrap(
        text, _WIDTH, initial_indent=start, subsequent_indent=indent, break_on_hyphens=False
    )
    return lines or [start.rstrip()]


def _passes() -> Iterator[str]:
    for name in REGISTRY.pass_names():
        kind = pass_named(name)
        text = cleandoc(kind.__doc__ or "").partition("\n")[0]
        if kind.field_defaults:
            text += f" [{' '.join(map(option_name, kind.field_defaults))}]"
        yield from _row(f"--{name}", text)


def _options(kind: type[Options], dashes: str) -> Iterator[str]:
    for field, hint in kind.field_types().items():
        takes = describe_type(hint)
        placeholder = (kind is Flags and _BY_FLAG.get(field)) or _BY_TYPE.get(takes, "=X")
        choices = f" X is {takes}." if placeholder == "=X" and " or " in takes else ""
        name = f"{dashes[: len(field)]}{option_name(field)}{placeholder}"
        yield from _row(name, kind.option_help.get(field, "") + choices)
