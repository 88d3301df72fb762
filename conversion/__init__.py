"""MLIR's dialect conversion, in Python. Every public name of the framework is here."""

from typing import TYPE_CHECKING

from conversion.lazy import lazy_exports, load

__version__ = "0.1.0"

# fmt: off
__all__ = [
    # Reading, writing and checking
    "parse", "to_text", "verify", "PrintOptions", "write",
    "IRError", "ParseError", "VerifyError", "Diagnostic", "Origin",
    # The IR
    "Op", "Value", "Block", "Region", "ModuleOp", "UnregisteredOp", "UnrealizedConversionCastOp",
    "Builder", "Dialect", "BUILTIN", "Symbols", "Dominance", "expect", "constant_int", "effects_of",
    # Types
    "Type", "IntegerType", "IndexType", "FloatType", "ComplexType", "NoneType", "TupleType",
    "FunctionType", "OpaqueType", "ShapedType", "VectorType", "TensorLike", "TensorType",
    "UnrankedTensorType", "BufferLike", "MemRefType", "UnrankedMemRefType", "AnyTensor",
    "AnyMemRef", "INDEX", "I1", "I8", "I16", "I32", "I64", "F16", "BF16", "F32", "F64",
    "element_of", "with_element",
    # Attributes
    "Attribute", "UnitAttr", "IntegerAttr", "FloatAttr", "StringAttr", "TypeAttr", "ArrayAttr",
    "DictAttr", "DenseArrayAttr", "SymbolRefAttr", "DistinctAttr", "OpaqueAttr", "ElementsAttr",
    "DenseElementsAttr", "SparseElementsAttr", "DenseResourceAttr", "AffineMap", "IntegerSet",
    "StridedLayout", "Location", "FileLocation",
    # Declaring ops
    "Operand", "OptionalOperand", "Operands", "Result", "OptionalResult", "Results", "Attr",
    "OwnedRegion", "OwnedRegions", "Successor", "Successors", "operand", "result", "same_type_as",
    "always", "attr", "flag", "Effect", "Constraint", "Codec", "Parser", "Printer", "OpState",
    # Traits
    "Terminator", "ReturnLike", "BranchLike", "ChoiceLike", "LoopLike", "FunctionLike", "CallLike",
    "ConstantLike", "SelectLike", "ViewLike", "Elementwise", "AnyLayout", "SingleBlock",
    "IsolatedFromAbove", "SymbolOp", "SymbolTableOp",
    # Rewriting
    "Rewriter", "transaction", "Listener", "Pattern", "RewritePattern", "rewrite_pattern",
    "Sweep", "RewritePatternSet", "MatchFailure", "PatternError", "apply_patterns_greedily",
    # Conversion
    "ConversionTarget", "TypeConverter", "SignatureConversion", "Adaptor", "OpConversionPattern",
    "conversion_pattern", "ConversionPatternRewriter", "apply_partial_conversion",
    "apply_full_conversion", "apply_analysis_conversion", "ConversionConfig", "ConversionError",
    "Attempt", "trace_conversions", "populate_structural_patterns", "RetypeOp", "retype_op",
    "is_retyped",
    # Passes and plugins
    "Pass", "option", "PassManager", "run_passes", "make_pass", "get_analysis", "emit",
    "OptionError", "Canonicalize", "CSE", "ReconcileUnrealizedCasts", "Plugin", "Lazy",
    "load_plugin", "PluginError",
]
_RUNNING = [  # These need the extra [run], so `import *` leaves them out.
    "call", "Fault", "FaultKind", "CannotRun", "meaning", "Interpreter", "Array", "Data", "Buffer",
]
# fmt: on

if TYPE_CHECKING:
    from conversion.interpret import Array as Array
    from conversion.interpret import Buffer as Buffer
    from conversion.interpret import CannotRun as CannotRun
    from conversion.interpret import Data as Data
    from conversion.interpret import Fault as Fault
    from conversion.interpret import FaultKind as FaultKind
    from conversion.interpret import Interpreter as Interpreter
    from conversion.interpret import call as call
    from conversion.interpret import meaning as meaning
    from conversion.ir.affine import *
    from conversion.ir.attributes import *
    from conversion.ir.base import *
    from conversion.ir.builder import *
    from conversion.ir.builtin import *
    from conversion.ir.codecs import Codec
    from conversion.ir.core import *
    from conversion.ir.diagnostics import *
    from conversion.ir.dialect import *
    from conversion.ir.dominance import *
    from conversion.ir.elements import *
    from conversion.ir.fields import *
    from conversion.ir.layouts import *
    from conversion.ir.locations import *
    from conversion.ir.symbols import *
    from conversion.ir.traits import *
    from conversion.ir.types import *
    from conversion.ir.verifier import *
    from conversion.legalize.adaptor import *
    from conversion.legalize.config import *
    from conversion.legalize.converter import *
    from conversion.legalize.driver import *
    from conversion.legalize.errors import *
    from conversion.legalize.patterns import *
    from conversion.legalize.retype import *
    from conversion.legalize.rewriter import *
    from conversion.legalize.structural import *
    from conversion.legalize.target import *
    from conversion.passes.base import *
    from conversion.passes.cleanup import *
    from conversion.passes.manager import *
    from conversion.passes.options import *
    from conversion.registry import *
    from conversion.rewrite.greedy import *
    from conversion.rewrite.journal import *
    from conversion.rewrite.patterns import *
    from conversion.rewrite.rewriter import *
    from conversion.text.attribute_printer import PrintOptions
    from conversion.text.parser import Parser, parse
    from conversion.text.printer import Printer, to_text, write
    from conversion.text.state import OpState
else:
    _HOMES = """
        ir.types ir.attributes ir.elements ir.locations ir.fields ir.core ir.affine ir.traits
        ir.diagnostics ir.builtin ir.builder ir.dominance ir.symbols registry text.parser
        text.printer ir.verifier rewrite.journal rewrite.greedy rewrite.patterns legalize.config
        legalize.converter legalize.driver legalize.retype legalize.structural passes.base
        passes.manager passes.cleanup
    """
    _find = lazy_exports(__name__, *(f".{module}" for module in _HOMES.split()))

    def __getattr__(name: str) -> object:
        return load(f"conversion.interpret:{name}") if name in _RUNNING else _find(name)
