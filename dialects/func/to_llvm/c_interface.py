"""The `_mlir_ciface_` functions, through which C calls MLIR and MLIR calls C.

Such a function takes a pointer to each memref's descriptor. If the results are a struct, it takes
a pointer to that first, and returns nothing. Both directions pass the results on unchanged.
"""

from collections.abc import Sequence
from itertools import islice

from conversion import NO_ATTRIBUTES, AnyMemRef, MatchFailure, Region, Type, Value
from dialects import llvm
from dialects.func import ops
from dialects.func.to_llvm.convention import CallingConvention

PREFIX = "_mlir_ciface_"


def _declare(
    op: ops.FuncOp, function: llvm.LLVMFuncOp, convention: CallingConvention
) -> llvm.LLVMFuncOp:
    """Puts the C interface after the function, without a body."""
    build, result, name = convention.build, function.function_type.result, PREFIX + op.sym_name
    if name in build.shared.symbols.table(function):
        raise MatchFailure(f"its C interface is called @{name}, but the module has one already")
    inputs: list[Type] = []
    attributes = []
    if isinstance(result, llvm.LLVMStructType):
        inputs, attributes, result = [llvm.POINTER], [NO_ATTRIBUTES], llvm.VOID
    for position, type_ in enumerate(op.function_type.inputs):
        types = [llvm.POINTER] if isinstance(type_, AnyMemRef) else convention.argument_types(type_)
        inputs += types
        attributes += [op.arg_attrs[position] if op.arg_attrs else NO_ATTRIBUTES] * len(types)
    interface = llvm.LLVMFuncOp(
        name,
        llvm.LLVMFunctionType(result, tuple(inputs)),
        Region(),
        sym_visibility=op.sym_visibility,
        arg_attrs=tuple(attributes) if any(attributes) else None,
        res_attrs=None if result is llvm.VOID else function.res_attrs,
    )
    return build.rewriter.after(function).insert(interface)


def _call(
    build: llvm.LLVMBuilder, callee: llvm.LLVMFuncOp, passed: Sequence[Value]
) -> Value | None:
    call = llvm.CallOp(callee.sym_name, passed, callee.function_type.returned)
    return build.rewriter.insert(call).result


def define_c_interface(
    op: ops.FuncOp, function: llvm.LLVMFuncOp, convention: CallingConvention
) -> None:
    """Adds the C interface of a function that has a body. It loads the descriptors, and calls."""
    build, converter = convention.build, convention.converter
    interface = _declare(op, function, convention)
    entry = build.rewriter.create_block(interface.body, interface.function_type.inputs)
    given, passed = iter(entry.arguments), list[Value]()
    is_struct = isinstance(function.function_type.result, llvm.LLVMStructType)
    destination = next(given) if is_struct else None
    for type_ in op.function_type.inputs:
        parts = list(islice(given, len(converter.convert(type_))))
        if isinstance(type_, AnyMemRef):
            parts = [build.load(parts[0], converter.convert_type(type_))]
        passed += convention.pass_argument(type_, parts)
    result = _call(build, function, passed)
    if result and destination:
        build.store(result, destination)
    build.rewriter.insert(llvm.ReturnOp(None if destination else result))


def call_c_interface(
    op: ops.FuncOp, function: llvm.LLVMFuncOp, convention: CallingConvention
) -> None:
    """Gives a declaration a body, which stores the descriptors and calls the C interface."""
    build, type_ = convention.build, function.function_type
    interface = _declare(op, function, convention)
    build.rewriter.modify(function, linkage="private")
    given = iter(build.rewriter.create_block(function.body, type_.inputs).arguments)
    is_struct = isinstance(type_.result, llvm.LLVMStructType)
    passed = [build.alloca(type_.result)] if is_struct else []
    for original in op.function_type.inputs:
        parts = convention.receive_argument(original, given)
        if isinstance(original, AnyMemRef):
            passed.append(build.alloca(parts[0].type))
            build.store(parts[0], passed[-1])
        else:
            passed += parts
    result = _call(build, interface, passed)
    build.rewriter.insert(
        llvm.ReturnOp(build.load(passed[0], type_.result) if is_struct else result)
    )
