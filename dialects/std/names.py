"""The ops that the std dialect held."""


def _same(dialect: str, names: str) -> dict[str, str]:
    return {f"{dialect}.{name}": name for name in names.split()}


FORMERLY = {
    12: {
        **_same("math", "atan atan2 cos exp exp2 log log10 log2 powf rsqrt sin sqrt tanh"),
        **_same("memref", "alloc alloca dealloc dim load prefetch store subview transpose view"),
        **_same("tensor", "dim yield"),
        **_same("complex", "re im"),
        "complex.add": "addcf",
        "complex.sub": "subcf",
        "complex.create": "create_complex",
        "memref.cast": "memref_cast",
        "memref.global": "global_memref",
        "memref.get_global": "get_global_memref",
        "memref.reinterpret_cast": "memref_reinterpret_cast",
        "memref.reshape": "memref_reshape",
        "tensor.cast": "tensor_cast",
        "tensor.extract": "extract_element",
        "tensor.extract_slice": "subtensor",
        "tensor.insert_slice": "subtensor_insert",
        "tensor.from_elements": "tensor_from_elements",
        "tensor.generate": "dynamic_tensor_from_elements",
    },
    13: {
        **_same("arith", "addf addi constant divf fptosi fptoui index_cast mulf muli negf remf"),
        **_same("arith", "sitofp subf subi trunci uitofp"),
        **_same("memref", "atomic_yield generic_atomic_rmw rank"),
        **_same("tensor", "rank"),
        **_same("math", "copysign"),
        "arith.andi": "and",
        "arith.ori": "or",
        "arith.xori": "xor",
        "arith.divsi": "divi_signed",
        "arith.divui": "divi_unsigned",
        "arith.ceildivsi": "ceildivi_signed",
        "arith.floordivsi": "floordivi_signed",
        "arith.remsi": "remi_signed",
        "arith.remui": "remi_unsigned",
        "arith.shli": "shift_left",
        "arith.shrsi": "shift_right_signed",
        "arith.shrui": "shift_right_unsigned",
        "arith.extf": "fpext",
        "arith.truncf": "fptrunc",
        "arith.extsi": "sexti",
        "arith.extui": "zexti",
        "math.absf": "absf",
        "math.ceil": "ceilf",
        "math.floor": "floorf",
        "math.fma": "fmaf",
    },
    14: {
        **_same("cf", "assert br cond_br switch"),
        **_same("func", "call call_indirect constant return"),
        **_same("arith", "select"),
    },
}
"""By the last release that had them in std: today's names, and the names there."""

RESHAPED = [
    "arith.cmpf",
    "arith.cmpi",
    "bufferization.to_buffer",
    "bufferization.to_tensor",
    "memref.assume_alignment",
    "memref.atomic_rmw",
    "memref.dma_start",
    "memref.dma_wait",
    "tensor.splat",
]
"""Today's names of the other ops of std, whose forms differed in more than the name."""
