"""Vectors, and their transfers from and to tensors and buffers."""

from conversion.support import export_lazily

export_lazily(__name__)
