"""The patterns for functions, calls and returns."""

from conversion import (
    ConversionPatternRewriter,
    FunctionType,
    MatchFailure,
    conversion_pattern,
    predecessors,
    types_of,
)
from dialects import llvm
from dialects.func import ops
from dialects.func.to_llvm.c_interface import call_c_interface, define_c_interface
from dialects.func.to_llvm.convention import CallingConvention

_LINKAGE = "llvm.linkage"
_CONVERTED = {"function_type", "arg_attrs", "res_attrs", "func.varargs", _LINKAGE}
"""The attributes of a function that are not passed on as they are."""


@conversion_pattern
def lower_function(
    op: ops.FuncOp, adaptor: llvm.LLVMAdaptor, rewriter: ConversionPatternRewriter
) -> None:
    convention, type_ = CallingConvention(adaptor, op), op.function_type
    function = llvm.LLVMFuncOp(
        op.sym_name,
        convention.signature(type_),
        rewriter.take_region(op.body),
        arg_attrs=convention.argument_attributes(type_.inputs, op.arg_attrs),
        res_attrs=op.res_attrs if len(type_.results) == 1 else None,
    )
    kept = {key: value for key, value in op.attributes.items() if key not in _CONVERTED}
    if _LINKAGE in op.attributes:
        kept["linkage"] = op.attributes[_LINKAGE]
    function.attributes = function.attributes.updated(kept)
    rewriter.replace_op(op, function)
    is_declaration = function.is_declaration
    if not is_declaration:
        _convert_arguments(function, type_, convention, rewriter)
    if llvm.EMIT_C_INTERFACE in op.attributes and not convention.has_bare_pointers:
        if convention.is_variadic:
            raise MatchFailure("a variadic function cannot have a C interface")
        (call_c_interface if is_declaration else define_c_interface)(op, function, convention)


def _convert_arguments(
    function: llvm.LLVMFuncOp,
    original: FunctionType,
    convention: CallingConvention,
    rewriter: ConversionPatternRewriter,
) -> None:
    """Gives the body a new entry block, which puts each descriptor together from its fields."""
    body, converter = function.body, convention.converter
    for block, sources in predecessors(body.blocks).items():
        if not sources:  # the branches convert the others
            rewriter.apply_signature_conversion(block, converter.convert_block_signature(block))
    old = body.entry
    entry = rewriter.create_block(body, function.function_type.inputs, before=old)
    passed = iter(entry.arguments)
    received = [
        part for type_ in original.inputs for part in convention.receive_argument(type_, passed)
    ]
    rewriter.merge_blocks(old, entry, received)


@conversion_pattern
def lower_return(
    op: ops.ReturnOp, adaptor: llvm.LLVMAdaptor, rewriter: ConversionPatternRewriter
) -> None:
    if not isinstance(op.parent_op, llvm.LLVMFuncOp):
        raise MatchFailure("its function is not converted")
    convention, converted = CallingConvention(adaptor, op.parent_op), [*map(adaptor.all, op.values)]
    rewriter.replace_op(op, llvm.ReturnOp(convention.pass_results(types_of(op.values), converted)))


@conversion_pattern
def lower_call(
    op: ops.CallOp | ops.CallIndirectOp,
    adaptor: llvm.LLVMAdaptor,
    rewriter: ConversionPatternRewriter,
) -> None:
    name, inputs, results = op.callee_name, types_of(op.arguments), types_of(op.results)
    callee = None if name is None else adaptor.build.symbol_table.get(name)
    convention = CallingConvention(adaptor, callee)
    operands = [adaptor[op.operands[0]]] if name is None else []
    for value in op.arguments:
        operands += convention.pass_argument(value.type, adaptor.all(value))
    signature = convention.signature(FunctionType(inputs, results))
    call = llvm.CallOp(
        name,
        operands,
        signature.returned,
        var_callee_type=signature if signature.is_variadic else None,
        arg_attrs=convention.argument_attributes(inputs, op.arg_attrs),
        res_attrs=op.res_attrs if len(results) == 1 else None,
    )
    returned = rewriter.insert(call).result
    rewriter.replace_op_with_multiple(op, convention.receive_results(results, returned))


@conversion_pattern
def lower_constant(
    op: ops.ConstantOp, adaptor: llvm.LLVMAdaptor, rewriter: ConversionPatternRewriter
) -> None:
    rewriter.replace_op(op, llvm.AddressOfOp(op.value, llvm.POINTER))
