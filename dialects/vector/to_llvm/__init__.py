"""Converts the ops that `--lower-vector` leaves to the llvm dialect.

A vector of higher rank than 1 is an array of rows, which only `extract` and `insert` look into.
"""

from conversion import ConversionTarget, RewritePatternSet, first_parameter_classes, option
from dialects import llvm
from dialects.vector.lowering.passes import configure_vector_lowering_legality
from dialects.vector.to_llvm import accesses, lanes, printing
from dialects.vector.to_llvm.pattern import RowLowering


class ConvertVectorToLLVM(llvm.ConvertToLLVMPass, name="convert-vector-to-llvm"):
    """Convert the vector dialect to the llvm dialect."""

    dialect = "vector"

    reassociate_fp_reductions: bool = option(
        default=False, help="Let LLVM add or multiply the lanes of a float vector in any order."
    )

    def populate(self, converter: llvm.LLVMTypeConverter, patterns: RewritePatternSet) -> None:
        if self.reassociate_fp_reductions:
            patterns.add(lanes.allow_reassociation)


def populate_vector_to_llvm_patterns(
    converter: llvm.LLVMTypeConverter, patterns: RewritePatternSet
) -> None:
    """Adds the patterns for what `populate_vector_lowering_patterns` leaves."""
    left = ConversionTarget()
    configure_vector_lowering_legality(left)
    for function in *lanes.LOWERINGS, *accesses.LOWERINGS, printing.lower_print:
        pattern = RowLowering(converter, left, function)
        patterns.add(pattern.only(*first_parameter_classes(function)))
