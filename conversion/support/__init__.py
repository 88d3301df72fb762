"""Plumbing with no compiler idea in it: records, lazy imports, limits and graph algorithms."""

from conversion.support.lazy import export_lazily

export_lazily(__name__)
