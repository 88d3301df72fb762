"""Kernels, their launches, and the memory of a device."""

from conversion.support import export_lazily

export_lazily(__name__)
