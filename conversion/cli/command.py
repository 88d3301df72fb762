"""The command: its arguments in, its exit status out."""

from collections.abc import Sequence

from conversion import __version__
from conversion.cli.command_line import CommandLine
from conversion.cli.files import write_output
from conversion.cli.flags import COMMAND
from conversion.cli.job import Job, report
from conversion.ir.diagnostics import IRError
from conversion.ir.file_info import NEWEST_RELEASE, OLDEST_RELEASE
from conversion.registry import REGISTRY


def main(arguments: Sequence[str]) -> int:
    """Runs the command in this process, and returns its exit status."""
    try:
        line = CommandLine(arguments)
        if (answer := _answer(line)) is not None:
            write_output("-", [answer, "\n"])
            return 0
        if line.tool is None:
            return Job(line).run()
        from conversion.cli.tool_job import ToolJob

        return ToolJob(line, line.tool).run()
    except IRError as error:
        report(error.diagnostic, error)
        return 1


def _answer(line: CommandLine) -> str | None:
    if line.flags.help is not None:
        from conversion.cli.help import help_text

        return help_text(line.flags.help)
    if line.flags.version:
        return f"{COMMAND} {__version__}, for MLIR {OLDEST_RELEASE} to {NEWEST_RELEASE}"
    if line.flags.show_dialects:
        names = {*REGISTRY.dialect_names(), *(line.tool.catalog.dialects if line.tool else ())}
        return f"Available Dialects: {','.join(sorted(names))}"
    return None
