"""MLIR's dialect conversion, in Python. Every public name of the framework is here."""

from conversion.support.lazy import export_lazily

__version__ = "0.1.0"

export_lazily(__name__, optional="conversion.interpret")
