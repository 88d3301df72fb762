"""What Python passes to a function and gets from it, once the module is bufferized."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from conversion import AnyMemRef, FunctionLike, ModuleOp, Op, Rewriter, SymbolTable, Type
from conversion.analysis import BufferUses, CalleeEffects, CallGraph
from conversion.interpret import CannotRun
from dialects.llvm.lowering.pipeline import bufferize_if_needed
from dialects.llvm.native.parameters import Parameter, check_passable


class Signature(NamedTuple):
    """A bufferized function, as it is called."""

    parameters: Sequence[Parameter]
    returned: Sequence[Type]
    donated: Mapping[int, int]
    """For each result that is not returned, the position of the argument in which it is left."""


def defined_functions(module: Op) -> dict[str, FunctionLike]:
    """The functions that have a body, by name."""
    named = SymbolTable(module).items()
    return {
        name: op for name, op in named if isinstance(op, FunctionLike) and not op.is_declaration
    }


def bufferize_for_python(
    module: ModuleOp, names: Collection[str]
) -> dict[str, Signature | CannotRun]:
    """Returns the signature of each of these functions, or why Python cannot call it."""
    functions = defined_functions(module)
    declared = {name: functions[name].signature_type.inputs for name in names}
    donated = {name: functions[name].donated_results() for name in names}
    for name in names:
        Rewriter().set_attributes(functions[name], {"sym_visibility": None})  # keeps its signature
    bufferize_if_needed(module)
    functions, callees = defined_functions(module), CalleeEffects(CallGraph(module))
    signatures: dict[str, Signature | CannotRun] = {}
    for name in names:
        function = functions[name]
        try:
            parameters = list(_parameters(function, declared[name], callees))
            signatures[name] = Signature(parameters, function.signature_type.results, donated[name])
        except CannotRun as error:
            error.locate(function.origin)
            signatures[name] = error
    return signatures


def _parameters(
    function: FunctionLike, declared: Sequence[Type], callees: CalleeEffects
) -> Iterator[Parameter]:
    """`declared` has each argument's type before bufferization."""
    for type_ in *function.signature_type.inputs, *function.signature_type.results:
        check_passable(type_)
    buffers = BufferUses(function, callees)
    for argument, type_ in zip(function.regions[0].entry.arguments, declared, strict=True):
        name = f"argument {argument.index} of @{function.symbol}"
        is_written = bool(function.is_argument_writable(argument.index))
        if isinstance(type_, AnyMemRef):
            uses = buffers.of(argument)
            if uses.frees:
                raise CannotRun(f"{name} is freed there, so it cannot be an array")
            is_written = bool(uses.writes or uses.escapes or uses.captures)
        yield Parameter(name, type_, argument.type, is_written)
