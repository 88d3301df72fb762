"""Running calls, those of MLIR's runner utilities included."""

import itertools
from functools import partial

from conversion import I8, INDEX, CallLike, FunctionLike, Op, ShapedType, Type, element_of
from conversion.interpret import (
    PUNCTUATION_TEXT,
    Array,
    Buffer,
    CannotRun,
    Interpreter,
    RunError,
    lanes_of,
    meaning,
    meaning_of,
    number_text,
    row_major_strides,
)
from dialects.func import ops


@meaning(ops.ConstantOp)
def _constant(op: ops.ConstantOp, run: Interpreter) -> object:
    return run.symbols.lookup(op, op.value)


@meaning(ops.CallOp, ops.CallIndirectOp)
def _call(op: CallLike, run: Interpreter) -> object:
    name = op.callee_name
    callee = run[op.operands[0]] if name is None else run.symbols.lookup(op, name)
    assert isinstance(callee, FunctionLike)
    if callee.is_declaration:
        return _call_external(callee.symbol, op, run)
    try:
        return run.call(callee, run.each(op.call_arguments))
    except RunError as error:
        error.note("called from here", op.origin)
        raise


def _call_external(name: str, op: CallLike, run: Interpreter) -> object:
    if known := meaning_of(f"@{name}"):
        return known.function(op, run)
    if not name.startswith("printMemref"):
        help = f"give it a meaning with @conversion.interpret.meaning('@{name}') in a plugin"
        raise CannotRun(f"@{name} is only declared", help=help)
    _print_memref(op, run, with_data="Shape" not in name)
    return None


def _element_text(values: Array, element: Type) -> str:
    if values.ndim:
        return f"({', '.join(_element_text(lane, element_of(element)) for lane in values)})"
    return chr(int(values) % 256) if element is I8 else number_text(values, element)


def nested_text(values: Array, element: Type, depth: int) -> str:
    """The elements of a memref as the runner utilities print them, `depth` brackets deep."""
    rank = values.ndim - len(lanes_of(element))
    if not rank:
        return _element_text(values, element)
    separator = ", " + "\n" * (rank > 1) + " " * depth
    return f"[{separator.join(nested_text(row, element, depth + 1) for row in values)}]"


def _print_memref(op: CallLike, run: Interpreter, with_data: bool) -> None:
    (value,) = op.call_arguments
    held, shape = run.shaped(value), run.shape(value)
    address, offset, strides = 0, 0, row_major_strides(shape)
    if isinstance(held, Buffer):
        address, offset, strides = held.address, held.offset, held.strides
    run.write("Memref" if isinstance(value.type, ShapedType) else "Unranked Memref")
    run.write_aside(f" base@ = {address:#x} rank = {len(shape)} offset = {offset}")
    run.write(f" sizes = {list(shape)}")
    run.write_aside(f" strides = {list(strides)}")
    if with_data:
        values = held.read().defined("is printed")
        text = nested_text(values, element_of(value.type), 1)
        run.write(f" data = \n{text if shape else f'[{text}]'}")
    run.write("\n")


@meaning(*(f"@print{kind}" for kind in ("I64", "F16", "BF16", "F32", "F64")))
def _print_number(op: CallLike, run: Interpreter) -> None:
    (value,) = op.call_arguments
    run.write(number_text(run.data(value).defined("is printed"), value.type))


@meaning("@printU64")
def _print_unsigned(op: CallLike, run: Interpreter) -> None:
    run.write(number_text(run.data(op.call_arguments[0]).defined("is printed"), INDEX))


def _print_mark(text: str, op: Op, run: Interpreter) -> None:
    run.write(text)


for _name, _text in PUNCTUATION_TEXT.items():
    meaning(f"@print{_name.title()}")(partial(_print_mark, _text))


@meaning("@rtclock", "@nanoTime")
def _clock(op: CallLike, run: Interpreter) -> int:
    """Ticks once for each reading, so that two runs of a program agree."""
    return next(run.kept(_clock, lambda: itertools.count(1)))
