"""LLVM's instructions and types, the conversions that lead to them, and native code."""

from conversion.support import export_lazily

export_lazily(__name__, optional="dialects.llvm.native.module")
