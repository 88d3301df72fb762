"""The functions that Python calls, which are added to the module around the program's own.

Only LLVM knows how a target passes a vector or a complex number. So an adapter takes each such
value in a memref, and writes each such result to one. All that is left to pass are descriptors,
whose fields are 64-bit words. An entry takes those from an array, and puts the results after them.
"""

from collections.abc import Sequence

from conversion import (
    I64,
    AffineMap,
    AnyMemRef,
    Block,
    Builder,
    FunctionLike,
    IndexType,
    MemRefType,
    Op,
    Region,
    Rewriter,
    Type,
    Value,
    VectorType,
    expect,
)
from dialects import arith, func, llvm, memref, ub, vector


def holder_type(type_: Type) -> AnyMemRef:
    """The memref in which a value of that type is passed: itself, if it is one."""
    if isinstance(type_, VectorType):
        return MemRefType(type_.shape, type_.element)
    return type_ if isinstance(type_, AnyMemRef) else MemRefType((), type_)


def add_adapter(function: FunctionLike, name: str) -> None:
    """Adds a function on memrefs alone: the arguments, then room for the results that are none."""
    inputs, results = function.signature_type.inputs, function.signature_type.results
    written = [type_ for type_ in results if not isinstance(type_, AnyMemRef)]
    returned = [type_ for type_ in results if isinstance(type_, AnyMemRef)]
    adapter = func.FuncOp.of(name, map(holder_type, [*inputs, *written]), returned)
    builder = Builder(function.block, function.origin)
    holders = iter(builder.insert(adapter).body.entry.arguments)
    builder.at_end(adapter.body.entry)
    arguments = [_read(builder, next(holders), type_) for type_ in inputs]
    call: Op = func.CallOp(function.symbol, arguments, results)
    if isinstance(function, llvm.LLVMFuncOp):
        call = llvm.CallOp(function.symbol, arguments, function.function_type.returned)
    for result in builder.insert(call).results:
        if not isinstance(result.type, AnyMemRef):
            _write(builder, result, next(holders))
    buffers = [result for result in call.results if isinstance(result.type, AnyMemRef)]
    builder.insert(func.ReturnOp(buffers))


def _origin_of(builder: Builder, holder: Value[MemRefType]) -> Sequence[Value[IndexType]]:
    return [expect(builder.insert(arith.ConstantOp.of(0)).result, IndexType)] * holder.type.rank


def _whole(type_: VectorType) -> tuple[AffineMap, tuple[bool, ...]]:
    return AffineMap.projection(type_.rank, range(type_.rank)), (True,) * type_.rank


def _read(builder: Builder, holder: Value, type_: Type) -> Value:
    if isinstance(type_, AnyMemRef):
        return holder
    buffer = expect(holder, MemRefType)
    if not isinstance(type_, VectorType):
        return builder.insert(memref.LoadOp(buffer, (), type_)).result
    padding, (order, in_bounds) = builder.insert(ub.PoisonOp(type_.element)).result, _whole(type_)
    read = vector.TransferReadOp(
        buffer,
        _origin_of(builder, buffer),
        padding,
        type_,
        permutation_map=order,
        in_bounds=in_bounds,
    )
    return builder.insert(read).vector


def _write(builder: Builder, value: Value, holder: Value) -> None:
    buffer = expect(holder, MemRefType)
    if not isinstance(value.type, VectorType):
        builder.insert(memref.StoreOp(value, buffer, ()))
        return
    lanes, origin = expect(value, VectorType), _origin_of(builder, buffer)
    order, in_bounds = _whole(value.type)
    builder.insert(
        vector.TransferWriteOp(lanes, buffer, origin, permutation_map=order, in_bounds=in_bounds)
    )


def add_entry(adapter: llvm.LLVMFuncOp, name: str) -> None:
    """Adds the function that calls a lowered adapter with the words of an array."""
    # LLVM can tell an argument from the result of a `malloc`, but not a pointer that was loaded.
    Rewriter().modify(adapter, no_inline=True)
    body, signature = Block([llvm.POINTER]), adapter.function_type
    entry = llvm.LLVMFuncOp(name, llvm.LLVMFunctionType(llvm.VOID, (llvm.POINTER,)), Region(body))
    builder = Builder(adapter.block, adapter.origin)
    builder.insert(entry)
    builder.at_end(body)

    def word(position: int) -> Value:
        return builder.insert(llvm.GEPOp.of(body.arguments[0], [position], I64)).result

    loads = [
        builder.insert(llvm.LoadOp(word(n), type_)) for n, type_ in enumerate(signature.inputs)
    ]
    call = llvm.CallOp(adapter.sym_name, [load.result for load in loads], signature.returned)
    for result in builder.insert(call).results:
        builder.insert(llvm.StoreOp(result, word(len(loads))))
    builder.insert(llvm.ReturnOp())
