"""All the built-in patterns that lead to the llvm dialect."""

from conversion import RewritePatternSet
from dialects import (
    affine,
    arith,
    bufferization,
    cf,
    complex,
    func,
    index,
    linalg,
    math,
    memref,
    scf,
    ub,
    vector,
)
from dialects.llvm.lowering.converter import LLVMTypeConverter


def populate_to_llvm_patterns(converter: LLVMTypeConverter, patterns: RewritePatternSet) -> None:
    """Adds every stock pattern. Together they take a program on buffers to the llvm dialect."""
    # These come first, since most ops are of a form that LLVM has.
    arith.populate_arith_to_llvm_patterns(converter, patterns)
    cf.populate_cf_to_llvm_patterns(converter, patterns)
    complex.populate_complex_to_llvm_patterns(converter, patterns)
    func.populate_func_to_llvm_patterns(converter, patterns)
    index.populate_index_to_llvm_patterns(converter, patterns)
    math.populate_math_to_llvm_patterns(converter, patterns)
    memref.populate_memref_to_llvm_patterns(converter, patterns)
    ub.populate_ub_to_llvm_patterns(converter, patterns)
    vector.populate_vector_to_llvm_patterns(converter, patterns)

    affine.populate_lower_affine_patterns(patterns)
    arith.populate_arith_expand_patterns(patterns)
    bufferization.populate_bufferization_to_memref_patterns(patterns)
    linalg.populate_linalg_to_loops_patterns(patterns)
    memref.populate_memref_lowering_patterns(patterns)
    scf.populate_scf_to_cf_patterns(patterns)
    vector.populate_vector_lowering_patterns(patterns)
