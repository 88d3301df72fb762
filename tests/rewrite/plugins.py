"""Registering a dialect for one file of tests."""

import pytest

from conversion import REGISTRY, Plugin, load_plugin


def registered(dialect):
    """A fixture that loads `dialect` for the file's tests, and unloads it after them."""

    @pytest.fixture(autouse=True, scope="module")
    def fixture():
        REGISTRY.dialect_names()  # so that what is saved includes the installed plugins
        saved = {name: dict(table) for name, table in vars(REGISTRY).items() if type(table) is dict}
        load_plugin(Plugin(dialects=[dialect]))
        yield
        vars(REGISTRY).update(saved)

    return fixture
