"""Converts the memref dialect to the llvm dialect. A memref becomes its descriptor."""

from conversion import RewritePatternSet
from dialects import llvm
from dialects.memref.to_llvm import accesses, allocations, views


class FinalizeMemRefToLLVM(
    llvm.AllocationOptions, llvm.ConvertToLLVMPass, name="finalize-memref-to-llvm"
):
    """Convert the memref dialect to the llvm dialect."""

    dialect = "memref"


def populate_memref_to_llvm_patterns(
    converter: llvm.LLVMTypeConverter, patterns: RewritePatternSet
) -> None:
    """Adds the patterns for what `populate_memref_lowering_patterns` leaves. Some make `scf`."""
    for pattern in *allocations.PATTERNS, *views.PATTERNS, *accesses.PATTERNS:
        patterns.add(pattern(converter))
