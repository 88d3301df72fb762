import shutil
import sys
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from types import ModuleType

import pytest

from conversion import REGISTRY, Plugin, load_plugin
from conversion.tblgen import main
from tests.cli.conftest import Outcome

INPUTS = Path(__file__).parent / "inputs"
MLIR_INCLUDE = Path("/usr/lib/llvm-22/include")

needs_tblgen = pytest.mark.skipif(not shutil.which("llvm-tblgen-22"), reason="needs llvm-tblgen-22")
needs_mlir = [
    needs_tblgen,
    pytest.mark.skipif(not (MLIR_INCLUDE / "mlir").exists(), reason="needs MLIR's .td files"),
]


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    """Each test runs in a folder of its own, and its dialects are forgotten when it ends."""
    monkeypatch.chdir(tmp_path)
    load_plugin(Plugin())
    monkeypatch.setattr(REGISTRY, "_dialects", dict(REGISTRY._dialects))


@pytest.fixture
def tblgen(capfd):
    """Runs the command in this process."""
    return lambda *arguments: Outcome(main(list(map(str, arguments))), *capfd.readouterr())


@cache
def generated(*arguments):
    with TemporaryDirectory() as folder:
        output = Path(folder, "generated.py")
        assert main([*map(str, arguments), "--quiet", "-o", str(output)]) == 0
        return output.read_text(encoding="utf-8")


@pytest.fixture
def load(monkeypatch):
    """Runs the text of a generated module, whose hooks are then all open, and registers it."""

    def run(text):
        module = ModuleType("generated")
        monkeypatch.setitem(sys.modules, module.__name__, module)
        exec(compile(text, "generated.py", "exec"), vars(module))
        load_plugin(module.PLUGIN)
        return module

    return run


@pytest.fixture(params=["lab.json", pytest.param("lab.td", marks=needs_mlir)])
def lab(request, load):
    """The dialect from its dump, and from its source over MLIR's own base files."""
    return load(generated(INPUTS / request.param, "--tblgen=llvm-tblgen-22", "-I", MLIR_INCLUDE))
