"""Loops, conditions and accesses whose bounds and subscripts are affine."""

from conversion.support import export_lazily

export_lazily(__name__)
