"""Undefined behaviour."""

from conversion.support import export_lazily

export_lazily(__name__)
