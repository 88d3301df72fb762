"""The passes that convert to the llvm dialect: one for each dialect, and one for all.

All use one set of patterns, and differ only in their target. `--lower-to-llvm` lets nothing but
llvm ops stay. A dialect's pass also lets the ops of other dialects stay, if they were there before
it. So a pattern may make ops of any dialect, and they go all the way down in the same conversion.
"""

from typing import ClassVar

from conversion import (
    NEWEST_RELEASE,
    REGISTRY,
    UNIT,
    ConversionError,
    ConversionPatternRewriter,
    ConversionTarget,
    FunctionLike,
    MatchFailure,
    ModuleOp,
    Op,
    OptionError,
    Pass,
    ReconcileUnrealizedCasts,
    RewritePatternSet,
    Rewriter,
    UnrealizedConversionCastOp,
    apply_full_conversion,
    apply_partial_conversion,
    conversion_pattern,
    file_of,
    option,
    types_of,
)
from dialects.llvm.attributes import EMIT_C_INTERFACE
from dialects.llvm.lowering.converter import LLVMAdaptor, LLVMTypeConverter, LowerToLLVMOptions
from dialects.llvm.lowering.patterns import may_have_blocks
from dialects.llvm.lowering.pipeline import is_on_tensors


class _ToLLVM(Pass):
    index_bitwidth: int = option(default=64, help="The width of `index`.")

    def populate(self, converter: LLVMTypeConverter, patterns: RewritePatternSet) -> None:
        """Override to add patterns, and rules for types. They are tried before the stock ones."""

    def _require_module(self, root: Op) -> None:
        """A pass cannot replace the op that it runs on, as it would a function."""
        if isinstance(root, FunctionLike):
            raise OptionError(f"pass '{self.label}' runs on a module, not on '{root.name}'")

    def _converter(self) -> LLVMTypeConverter:
        """A converter with those of `LowerToLLVMOptions` that the pass has."""
        if not 0 <= self.index_bitwidth <= 64:
            raise OptionError(f"pass '{self.label}' needs an index-bitwidth of at most 64")
        names = self.field_defaults.keys() & LowerToLLVMOptions.field_defaults
        options = LowerToLLVMOptions(**{name: getattr(self, name) for name in names})
        # To mlir-opt, 0 means the width of the target's pointers.
        return LLVMTypeConverter(options.replace(index_bitwidth=self.index_bitwidth or 64))


class AllocationOptions(Pass):
    """The options of the passes that lower `memref.alloc`."""

    use_aligned_alloc: bool = option(default=False, help="Allocate with aligned_alloc.")
    use_generic_functions: bool = option(
        default=False, help="Call _mlir_memref_to_llvm_alloc and _free, not malloc and free."
    )


class CallOptions(Pass):
    """The options of the passes that lower functions."""

    use_bare_ptr_memref_call_conv: bool = option(
        default=False, help="Pass a static memref as one pointer."
    )


class ConvertToLLVMPass(_ToLLVM):
    """A partial conversion of the ops of `dialect`, with casts where they meet other ops.

    It leaves an op that it cannot lower. `--lower-to-llvm` includes its patterns once registered.
    """

    dialect: ClassVar[str]

    def run(self, root: Op) -> None:
        if root.dialect == self.dialect:
            self._require_module(root)
        converter, patterns, target = self._converter(), RewritePatternSet(), ConversionTarget()
        self.populate(converter, patterns)
        others = {
            op
            for op in root.walk()
            if op.dialect != self.dialect and not patterns.matching(type(op))
        }
        _populate_all(converter, patterns, skipped=type(self))
        target.add_legal_dialect("llvm")
        target.add_legal_op(UnrealizedConversionCastOp)
        target.mark_unknown_op_dynamically_legal(lambda op: True if op in others else None)
        target.add_dynamically_legal_dialect("scf", _stays_structured)
        if self.dialect != "func":  # its callee is a `func.func`, which an `llvm.call` cannot name
            target.add_legal_op("func.call")
        apply_partial_conversion(root, target, patterns)
        file_of(root).release = NEWEST_RELEASE


def _stays_structured(op: Op) -> bool | None:
    """A new loop inside an old one waits for `--convert-scf-to-cf`."""
    region = op.block.parent
    return None if region is not None and may_have_blocks(region) else True


class LowerToLLVM(AllocationOptions, CallOptions, _ToLLVM, name="lower-to-llvm"):
    """Lower a program on buffers to the llvm dialect, in one full conversion.

    It has the patterns of all the stock lowerings, and of each plugin's `ConvertToLLVMPass`.
    """

    def run(self, root: Op) -> None:
        self._require_module(root)
        converter, patterns, target = self._converter(), RewritePatternSet(), ConversionTarget()
        self.populate(converter, patterns)
        _populate_all(converter, patterns)
        patterns.add(_remove_cast(converter))
        target.add_legal_dialect("llvm")
        target.add_legal_op(ModuleOp)
        ReconcileUnrealizedCasts().run(root)
        try:
            apply_full_conversion(root, target, patterns)
        except ConversionError as error:
            raise _with_advice(error) from None
        file_of(root).release = NEWEST_RELEASE


def _populate_all(
    converter: LLVMTypeConverter, patterns: RewritePatternSet, skipped: type[Pass] | None = None
) -> None:
    from dialects.llvm.lowering.stock import populate_to_llvm_patterns  # it imports all dialects

    REGISTRY.discover()
    for kind in REGISTRY.plugin_passes():
        if issubclass(kind, ConvertToLLVMPass) and kind is not skipped:
            kind().populate(converter, patterns)
    populate_to_llvm_patterns(converter, patterns)


@conversion_pattern
def _remove_cast(
    op: UnrealizedConversionCastOp, adaptor: LLVMAdaptor, rewriter: ConversionPatternRewriter
) -> None:
    """A cast that an earlier pass left is between two types that become the same."""
    inputs = adaptor.flat(op.inputs)
    groups = [adaptor.converter.convert(value) for value in op.results]
    if types_of(inputs) != sum(groups, ()):
        raise MatchFailure("its operands and its results become different types")
    remaining = iter(inputs)
    rewriter.replace_op_with_multiple(op, [[next(remaining) for _ in types] for types in groups])


def _with_advice(error: ConversionError) -> ConversionError:
    """The driver advises the author of a conversion; this is for whoever runs it."""
    op, found = error.op, error.diagnostic
    advice = "lower it with a pass of its own first, or add a pattern with a ConvertToLLVMPass"
    if is_on_tensors(op):
        advice = "it works on tensors; run --bufferize first"
    notes = [note for note in found.notes if note.severity != "help"]
    return ConversionError(found.message, op, error.attempts, notes=notes, help=advice)


class LLVMRequestCWrappers(Pass, name="llvm-request-c-wrappers"):
    """Mark each `func.func` with `llvm.emit_c_interface`."""

    def run(self, root: Op) -> None:
        for function in root.find(FunctionLike):
            if function.dialect == "func":
                Rewriter().set_attributes(function, {EMIT_C_INTERFACE: UNIT})
