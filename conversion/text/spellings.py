"""The way to the table of older syntax, which text of the newest release never loads."""

from __future__ import annotations

from typing import TYPE_CHECKING

from conversion.lazy import load
from conversion.registry import REGISTRY

if TYPE_CHECKING:
    from conversion.releases.table import Spellings


def spellings() -> Spellings:
    """The table that the plugins name."""
    table: Spellings = load(REGISTRY.spellings_path)
    return table
