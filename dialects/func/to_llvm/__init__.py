"""Converts the func dialect to the llvm dialect, with MLIR's calling convention."""

from conversion import RewritePatternSet
from dialects import llvm
from dialects.func.to_llvm import patterns as lowerings


class ConvertFuncToLLVM(llvm.CallOptions, llvm.ConvertToLLVMPass, name="convert-func-to-llvm"):
    """Convert the func dialect to the llvm dialect."""

    dialect = "func"


def populate_func_to_llvm_patterns(
    converter: llvm.LLVMTypeConverter, patterns: RewritePatternSet
) -> None:
    """Adds the patterns for all of func."""
    patterns.add(lowerings.lower_function(converter), lowerings.lower_return(converter))
    patterns.add(lowerings.lower_call(converter), lowerings.lower_constant(converter))
