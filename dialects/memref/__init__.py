"""Buffers: allocating, reading, writing and viewing them."""

from conversion.support import export_lazily

export_lazily(__name__)
