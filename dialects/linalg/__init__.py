"""Structured ops on tensors and buffers. `NAMED_OPS` has the class of every named op."""

from conversion.support import export_lazily

export_lazily(__name__)
