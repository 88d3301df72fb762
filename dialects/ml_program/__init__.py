"""The functions and the global state of a machine-learning program."""

from conversion.support import export_lazily

export_lazily(__name__)
