"""Runs each .mlir file under tests/ that has RUN lines, as lit would."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

ROOT = Path(__file__).parent.parent

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

os.environ["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
os.environ["PYTHONPATH"] = str(ROOT)
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or each command would compile the source anew

NOT = 'not() { "$@"; [ $? -eq 1 ]; }'


def pytest_collect_file(parent, file_path):
    if file_path.suffix == ".mlir":
        return RunLines.from_parent(parent, path=file_path)


class RunLines(pytest.File):
    def collect(self):
        commands = re.findall(r"^// RUN: (.*)", self.path.read_text(encoding="utf-8"), re.M)
        for number, command in enumerate(commands, 1):
            yield RunLine.from_parent(self, name=f"run{number}", command=command)


class RunLine(pytest.Item):
    def __init__(self, *, command, **details):
        super().__init__(**details)
        self.command = command.replace("%s", shlex.quote(str(self.path)))
        self.command = self.command.replace("%S", shlex.quote(str(self.path.parent)))

    def runtest(self):
        script = ["bash", "-o", "pipefail", "-c", f"{NOT}\n{self.command}"]
        done = subprocess.run(script, capture_output=True, text=True, cwd=ROOT)
        if done.returncode:
            pytest.fail(
                f"{self.command}\n{done.stdout[-3000:]}{done.stderr[-3000:]}", pytrace=False
            )
