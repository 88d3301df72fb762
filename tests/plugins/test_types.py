"""Both checkers, at their strictest, accept the plugins and reject each mistake."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
EXAMPLE = ROOT / "examples" / "dsp-plugin"
MISTAKES = HERE / "mistakes.py"
SOURCES = [*sorted(EXAMPLE.glob("dsp_plugin/*.py")), HERE / "vendor.py", HERE / "glue.py", MISTAKES]
SOURCES += [ROOT / "tests" / "text" / "demo.py"]
WRONG = {
    (MISTAKES.name, number)
    for number, line in enumerate(MISTAKES.read_text().splitlines(), 1)
    if "  # wrong" in line
}


def rejected(*command, **environment):
    done = subprocess.run(
        command, capture_output=True, text=True, cwd=ROOT, env=os.environ | environment
    )
    print(done.stdout, done.stderr)
    places = re.findall(r"(\w+\.py):(\d+)(?::\d+ -|:) error", done.stdout)
    return {(name, int(number)) for name, number in places}


def test_mypy(tmp_path):
    page = (ROOT / "docs" / "bufferizable-ops.md").read_text(encoding="utf-8")
    examples = tmp_path / "manual.py"
    examples.write_text("\n".join(re.findall(r"(?s)```python\n(.*?)```", page)), encoding="utf-8")
    assert "AllocatableBuffer" in examples.read_text(encoding="utf-8")
    flags = ["--strict", "--explicit-package-bases", "--follow-imports=silent"]
    flags += ["--cache-dir=.mypy_cache/plugins", examples]
    assert rejected(sys.executable, "-m", "mypy", *flags, *SOURCES, MYPYPATH=str(EXAMPLE)) == WRONG


@pytest.mark.skipif(not shutil.which("pyright"), reason="pyright comes with the extra [dev]")
def test_pyright(tmp_path):
    settings = tmp_path / "pyrightconfig.json"
    settings.write_text(
        json.dumps({"typeCheckingMode": "strict", "extraPaths": [str(ROOT), str(EXAMPLE)]})
    )
    command = ["pyright", "--project", settings, "--pythonpath", sys.executable, *SOURCES]
    assert rejected(*command, PYRIGHT_PYTHON_IGNORE_WARNINGS="1") == WRONG


def test_the_plugins_need_no_escape_from_the_checkers():
    for source in SOURCES:
        assert not re.search(r"\bAny\b|\bcast\(|: ignore", source.read_text())
