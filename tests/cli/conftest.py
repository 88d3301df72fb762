import os
import subprocess
from pathlib import Path
from typing import NamedTuple

import pytest

from conversion.cli import main

UPDATE = """\
func.func @update(%t: tensor<4xf32>, %x: f32, %i: index) -> tensor<4xf32> {
  %0 = tensor.insert %x into %t[%i] : tensor<4xf32>
  return %0 : tensor<4xf32>
}
"""


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def output(self):
        """What a run printed that must have gone well."""
        assert (self.status, self.err) == (0, "")
        return self.out

    @property
    def error(self):
        """The message of a run that must have failed with just one."""
        assert (self.status, self.out, self.err.count("error: ")) == (1, "", 1), self
        return self.err


@pytest.fixture(autouse=True)
def given(tmp_path, monkeypatch):
    """Each test runs in a folder of its own, with a small program in `in.mlir`."""
    monkeypatch.chdir(tmp_path)
    Path("in.mlir").write_text(UPDATE)
    return Path("in.mlir")


@pytest.fixture
def opt(capfd, given):
    """Runs the command in this process; on `in.mlir` with that content, if `text` is given."""

    def run(*arguments, text=None):
        if text is not None:
            given.write_bytes(text if isinstance(text, bytes) else text.encode())
            arguments = (str(given), *arguments)
        return Outcome(main(arguments), *capfd.readouterr())

    return run


@pytest.fixture
def shell():
    """Runs a line of bash, for what only a process of its own shows."""

    def run(line, **environment):
        command = ["bash", "-o", "pipefail", "-c", line]
        done = subprocess.run(command, input=b"", capture_output=True, env=os.environ | environment)
        return Outcome(done.returncode, done.stdout.decode(), done.stderr.decode())

    return run
