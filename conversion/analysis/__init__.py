"""Analyses that know no dialect: they ask ops only for their traits and effects.

Reach them through `get_analysis`. A result describes the IR as it was, and nothing may change it.
"""

from conversion.support.lazy import export_lazily

export_lazily(__name__)
