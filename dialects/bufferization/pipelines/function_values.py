"""The last step in bufferizing a program that passes functions around as values."""

from conversion import (
    ConversionTarget,
    FunctionType,
    Op,
    ReconcileUnrealizedCasts,
    RewritePatternSet,
    TypeConverter,
    apply_partial_conversion,
    populate_structural_patterns,
)
from dialects.bufferization.interface.converter import BufferizeTypeConverter


def retype_function_values(root: Op, bufferize: BufferizeTypeConverter) -> None:
    """Gives their new type to the selects, loops and branches that pass functions of tensors on."""
    converter, target, patterns = TypeConverter(), ConversionTarget(), RewritePatternSet()
    converter.add_conversion(FunctionType, bufferize.convert)
    target.mark_unknown_op_dynamically_legal(lambda _: True)
    populate_structural_patterns(converter, patterns, target)
    apply_partial_conversion(root, target, patterns)
    ReconcileUnrealizedCasts().run(root)
