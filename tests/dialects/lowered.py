"""All the stock conversions as one, and what may be left after it."""

import conversion as c
from conversion.testing import check_passes
from dialects import affine, arith, linalg, memref, scf, vector

# fmt: off
LEFT_OF_VECTOR = {
    "bitcast", "broadcast", "compressstore", "create_mask", "expandload", "extract", "fma",
    "gather", "insert", "load", "maskedload", "maskedstore", "print", "reduction",
    "scalable.extract", "scalable.insert", "scatter", "shuffle", "step", "store", "type_cast",
    "vscale",
}
# fmt: on
GONE = (
    memref.SubViewOp
    | memref.ExpandShapeOp
    | memref.CollapseShapeOp
    | memref.TransposeOp
    | memref.ReallocOp
    | arith.CeilDivSIOp
    | arith.CeilDivUIOp
    | arith.FloorDivSIOp
)


def populate_all(patterns):
    linalg.populate_linalg_to_loops_patterns(patterns)
    affine.populate_lower_affine_patterns(patterns)
    vector.populate_vector_lowering_patterns(patterns)
    memref.populate_memref_lowering_patterns(patterns)
    arith.populate_arith_expand_patterns(patterns)
    scf.populate_scf_to_cf_patterns(patterns)


def configure_all(target):
    linalg.configure_linalg_to_loops_legality(target)
    affine.configure_lower_affine_legality(target)
    vector.configure_vector_lowering_legality(target)
    memref.configure_memref_lowering_legality(target)
    arith.configure_arith_expand_legality(target)
    scf.configure_scf_to_cf_legality(target)
    target.add_legal_dialect("builtin", "func", "math", "complex", "ub")


class LowerAll(c.Pass):
    def run(self, root):
        patterns, target = c.RewritePatternSet(), c.ConversionTarget()
        populate_all(patterns)
        configure_all(target)
        c.apply_full_conversion(root, target, patterns)


def maps_to_llvm(op):
    """Judges an op without asking the targets."""
    if op.dialect in ("linalg", "affine", "scf") or isinstance(op, GONE):
        return False
    if op.dialect == "vector" and op.name.removeprefix("vector.") not in LEFT_OF_VECTOR:
        return False
    ranks = [v.type.rank for v in (*op.operands, *op.results) if isinstance(v.type, c.VectorType)]
    if isinstance(op, vector.ExtractOp | vector.InsertOp):
        return None not in op.static_position[: max(ranks) - 1]
    if isinstance(op, vector.ShuffleOp) and op.v1.type is not op.v2.type:
        return False
    computes = op.dialect in ("arith", "math", "vector") and not isinstance(op, arith.ConstantOp)
    return not computes or max(ranks, default=0) <= 1


def check_lowering(program, **settings):
    """Lowers a program, runs it before and after, and returns the result."""
    module = c.parse(program)
    check_passes(module, LowerAll(), **settings)
    assert [op for op in module.walk() if not maps_to_llvm(op)] == []
    return module


def function(arguments, body, results=()):
    """The text of `@f`, which takes `%a0`, `%a1`, ... and returns the results of the last op."""
    listed = ", ".join(f"%a{i}: {type_}" for i, type_ in enumerate(arguments))
    types, names = ", ".join(results), ", ".join(f"%r{i}" for i in range(len(results)))
    *lines, last = body.strip().splitlines()
    lines += [f"{names} = {last}", f"return {names} : {types}"] if results else [last, "return"]
    return "\n".join([f"func.func @f({listed}) -> ({types}) {{", *lines, "}"])


def shaped(kind, shape, element):
    """The text of a vector or memref type."""
    return f"{kind}<{''.join(f'{size}x' for size in shape)}{element}>"
