"""Running `llvm-tblgen`, which evaluates the TableGen language."""

import os
import re
import shutil
import subprocess
from collections.abc import Sequence
from glob import escape, glob
from math import inf

from conversion.ir.diagnostics import IRError
from conversion.ir.origins import Source

_TOOL = "llvm-tblgen"
_WAYS_OUT = "name it with --tblgen=PATH, or pass a .json file that llvm-tblgen --dump-json made"


def find_tool(given: str | None) -> str:
    """The path of the tool. Of several releases on the PATH, the newest reads the most."""
    if given:
        if found := shutil.which(given):
            return found
        raise IRError(f"cannot run '{given}': there is no such program", help=_WAYS_OUT)
    patterns = (os.path.join(escape(folder), f"{_TOOL}*") for folder in os.get_exec_path())
    tools = [path for pattern in patterns for path in glob(pattern) if _is_tool(path)]
    if not tools:
        raise IRError(f"a .td file needs {_TOOL}, which is not on the PATH", help=_WAYS_OUT)
    return max(tools, key=_release)


def _is_tool(path: str) -> bool:
    return bool(
        re.fullmatch(rf"{_TOOL}(-\d+|\.exe)?", os.path.basename(path)) and shutil.which(path)
    )


def _release(path: str) -> float:
    """A distribution has it in the path. A build of one's own has none, and goes first."""
    found = re.search(r"llvm-(?:tblgen-)?(\d+)\b", f"{path} {os.path.realpath(path)}")
    return int(found[1]) if found else inf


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
