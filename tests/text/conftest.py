from pathlib import Path

import pytest

from conversion import REGISTRY, Dialect, Plugin, load_plugin
from tests.text.demo import PLUGIN

TESTS = Path(__file__).parent.parent


@pytest.fixture(scope="session")
def samples():
    """The files that hold every op, type and attribute, by the release whose text they are."""
    newest = [*sorted(TESTS.glob("dialects/*/ops.mlir")), TESTS / "text/builtins.mlir"]
    older = {int(path.stem[-2:]): [path] for path in sorted(TESTS.glob("text/release_*.mlir"))}
    return {
        release: [path.read_text(encoding="utf-8") for path in paths]
        for release, paths in (older | {22: newest}).items()
    }


@pytest.fixture
def demo(monkeypatch):
    """Registers the demo dialect, and any that the test loads, until the test ends."""
    load_plugin(Plugin())
    monkeypatch.setattr(REGISTRY, "_dialects", dict(REGISTRY._dialects))
    load_plugin(PLUGIN)


@pytest.fixture
def declare(demo):
    """Registers the dialect `own`."""
    return lambda **parts: load_plugin(Plugin(dialects=[Dialect("own", **parts)]))
