import os
from pathlib import Path

import pytest

from tests.cli.conftest import given, opt, shell  # noqa: F401


@pytest.fixture(autouse=True)
def mock_on_the_path(monkeypatch):
    monkeypatch.setenv("PATH", str(Path(__file__).parent), prepend=os.pathsep)


@pytest.fixture
def runs():
    """The arguments of each run of mock-opt so far, without those that only ask about it."""

    def read():
        calls = Path("calls.log").read_text().splitlines()
        return [call.partition(" -o ")[0] for call in calls if " -o " in f" {call}"]

    return read
