"""`vector.print` as calls of MLIR's runner utilities."""

from conversion import (
    BF16,
    F16,
    F32,
    F64,
    I1,
    I16,
    I64,
    INDEX,
    ComplexType,
    IntegerType,
    MatchFailure,
    Type,
    Value,
)
from dialects import llvm
from dialects.vector.ops import PrintOp
from dialects.vector.to_llvm.pattern import Replacement


def lower_print(op: PrintOp, adaptor: llvm.LLVMAdaptor) -> Replacement:
    build = adaptor.build
    if op.text is not None:
        _print_text(build, op.text)
        return ()
    if op.source is not None:
        _print_number(build, adaptor[op.source], op.source.type)
    if op.punctuation != "no_punctuation":
        build.call(f"print{op.punctuation.title()}", [])
    return ()


def _print_text(build: llvm.LLVMBuilder, text: str) -> None:
    build.call("printString", [build.string(text, "vector_print_str")])


def _print_number(build: llvm.LLVMBuilder, number: Value, original: Type) -> None:
    if isinstance(original, ComplexType):
        for position, mark in enumerate("(,"):
            _print_text(build, mark)
            _print_number(build, build.extract(number, position), original.element)
        _print_text(build, ")")
    elif original in (F16, BF16, F32, F64):
        bits = build.cast(llvm.BitcastOp, number, I16) if original in (F16, BF16) else number
        build.call(f"print{str(original).upper()}", [bits])
    elif original is INDEX or (isinstance(original, IntegerType) and original.width <= 64):
        is_unsigned = original is INDEX or getattr(original, "signedness", "") == "u"
        wide = build.resize(number, I64, is_signed=not is_unsigned and original is not I1)
        build.call("printU64" if is_unsigned else "printI64", [wide])
    else:
        raise MatchFailure(f"the runner utilities cannot print {original}")
