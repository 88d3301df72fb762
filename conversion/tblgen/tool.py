"""Running `llvm-tblgen`, which evaluates the TableGen language."""

import os
import re
import shutil
import subprocess
from collections.abc import Sequence

from conversion.ir.diagnostics import IRError
from conversion.ir.locations import Source

_TOOL = "llvm-tblgen"
_WAYS_OUT = "name it with --tblgen=PATH, or pass a .json file that llvm-tblgen --dump-json made"


def find_tool(given: str | None) -> str:
    """The path of the tool. Distributions add the release to its name: the newest is taken."""
    if found := shutil.which(given or _TOOL):
        return found
    if given:
        raise IRError(f"cannot run '{given}': there is no such program", help=_WAYS_OUT)
    folders = filter(os.path.isdir, os.get_exec_path())
    names = (re.fullmatch(rf"{_TOOL}-(\d+)", name) for each in folders for name in os.listdir(each))
    releases = [int(name[1]) for name in names if name]
    if releases and (found := shutil.which(f"{_TOOL}-{max(releases)}")):
        return found
    raise IRError(f"a .td file needs {_TOOL}, which is not on the PATH", help=_WAYS_OUT)


def dump_json(tool: str, path: str, includes: Sequence[str], macros: Sequence[str]) -> Source:
    """The records of a file. The tool's own messages go to standard error as they are.

    After the `includes`, it looks in the file's folder and in the tool's own installation.
    """
    installed = os.path.join(os.path.dirname(os.path.realpath(tool)), os.pardir, "include")
    folders = [*includes, os.path.dirname(path) or os.curdir, os.path.normpath(installed)]
    flags = [*(f"-I={folder}" for folder in folders), *(f"-D={macro}" for macro in macros)]
    try:
        done = subprocess.run([tool, "--dump-json", *flags, "--", path], stdout=subprocess.PIPE)
    except OSError as error:
        raise IRError(f"cannot run '{tool}': {error.strerror}", help=_WAYS_OUT) from None
    if done.returncode:
        raise IRError(f"{os.path.basename(tool)} could not read '{path}'")
    return Source(done.stdout.decode(errors="surrogateescape"), f"<output of {tool}>")
