"""Arithmetic, comparisons and casts, on scalars, vectors and tensors."""

from conversion.support import export_lazily

export_lazily(__name__)
