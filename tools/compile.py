"""The build hook behind `make wheel`: it adds C extensions that mypyc makes of the hot modules.

The wheel keeps every source file, so that tracebacks show their lines.
"""

import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from mypyc.build import mypycify
from setuptools import Distribution

LIBRARY = "dialect_conversion"
"""The one shared library that holds all compiled code. Each module gets a stub that loads it."""

_DIRECT_CALLS = ["-fno-semantic-interposition", "-fno-plt"]
"""By default each call between two compiled modules, or into Python, goes through a jump table."""


def build(modules: list[str], into: Path) -> list[Path]:
    """Compiles the modules, given as paths from the working directory. Returns the extensions."""
    flags = ["--config-file=tools/mypyc.ini", f"--cache-dir={into / 'cache'}"]
    flags.append(f"--python-executable={sys.executable}")
    extensions = mypycify(
        [*flags, *modules],
        opt_level=os.environ.get("MYPYC_OPT_LEVEL", "2"),
        debug_level="0",
        multi_file=True,
        target_dir=str(into / "c"),
        group_name=LIBRARY,
    )
    for extension in extensions if sys.platform == "linux" else ():
        extension.extra_compile_args += _DIRECT_CALLS
        extension.extra_link_args += ["-Wl,-Bsymbolic"]
    command = Distribution({"ext_modules": extensions}).get_command_obj("build_ext")
    command.build_lib, command.build_temp = str(into / "lib"), str(into / "objects")
    command.parallel = True
    command.ensure_finalized()
    command.run()
    return [Path(path) for path in command.get_outputs()]


class CompileHook(BuildHookInterface[Any]):
    """Compiles the `modules` that pyproject.toml lists, but for those in `exclude`."""

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self.directory_ = TemporaryDirectory()
        into = Path(self.directory_.name)
        for path in build(listed_modules(self.config), into):
            build_data["force_include"][str(path)] = str(path.relative_to(into / "lib"))
        build_data.update(infer_tag=True, pure_python=False)


def listed_modules(config: dict[str, Any]) -> list[str]:
    """The files that the patterns of the hook's table match."""
    found, excluded = (
        {str(path) for pattern in config[key] for path in Path().glob(pattern)}
        for key in ("modules", "exclude")
    )
    return sorted(path for path in found - excluded if not path.endswith("__init__.py"))
