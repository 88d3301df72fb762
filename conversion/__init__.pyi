from conversion.interop.answer import ToolError as ToolError
from conversion.interop.bindings import (
    from_bindings as from_bindings,
    from_xdsl as from_xdsl,
    to_bindings as to_bindings,
    to_xdsl as to_xdsl,
)
from conversion.interop.tool import ExternalTool as ExternalTool
from conversion.interpret import (
    Array as Array,
    Buffer as Buffer,
    CannotRun as CannotRun,
    Data as Data,
    Fault as Fault,
    FaultKind as FaultKind,
    Interpreter as Interpreter,
    call as call,
    meaning as meaning,
)
from conversion.ir.affine import (
    AffineBinary as AffineBinary,
    AffineConstant as AffineConstant,
    AffineConstraint as AffineConstraint,
    AffineDim as AffineDim,
    AffineExpr as AffineExpr,
    AffineMap as AffineMap,
    AffineSum as AffineSum,
    AffineSymbol as AffineSymbol,
    IntegerSet as IntegerSet,
    evaluate_affine as evaluate_affine,
)
from conversion.ir.attributes import (
    FALSE as FALSE,
    NO_ATTRIBUTES as NO_ATTRIBUTES,
    TRUE as TRUE,
    UNIT as UNIT,
    ArrayAttr as ArrayAttr,
    DenseArrayAttr as DenseArrayAttr,
    DictAttr as DictAttr,
    DistinctAttr as DistinctAttr,
    FloatAttr as FloatAttr,
    IntegerAttr as IntegerAttr,
    OpaqueAttr as OpaqueAttr,
    StringAttr as StringAttr,
    SymbolRefAttr as SymbolRefAttr,
    TypeAttr as TypeAttr,
    UnitAttr as UnitAttr,
)
from conversion.ir.base import (
    Attribute as Attribute,
    Type as Type,
    parameter as parameter,
    self_type as self_type,
)
from conversion.ir.builder import Builder as Builder
from conversion.ir.builtin import (
    BUILTIN as BUILTIN,
    ModuleOp as ModuleOp,
    UnrealizedConversionCastOp as UnrealizedConversionCastOp,
    UnregisteredOp as UnregisteredOp,
    VerbatimOp as VerbatimOp,
    file_of as file_of,
    predates as predates,
)
from conversion.ir.codecs import (
    DYNAMIC as DYNAMIC,
    ArrayCodec as ArrayCodec,
    AttributeCodec as AttributeCodec,
    BoolCodec as BoolCodec,
    Codec as Codec,
    FloatCodec as FloatCodec,
    IntegerCodec as IntegerCodec,
    SizesCodec as SizesCodec,
    StringCodec as StringCodec,
    SymbolNameCodec as SymbolNameCodec,
    SymbolRefCodec as SymbolRefCodec,
    TypeCodec as TypeCodec,
)
from conversion.ir.constants import constant_value as constant_value
from conversion.ir.constraints import (
    BOOL_LIKE as BOOL_LIKE,
    FIXED_WIDTH_LIKE as FIXED_WIDTH_LIKE,
    FLOAT_LIKE as FLOAT_LIKE,
    INTEGER_LIKE as INTEGER_LIKE,
    INTEGRAL as INTEGRAL,
    STATIC as STATIC,
    bit_width as bit_width,
    is_integral as is_integral,
    is_signless as is_signless,
    of_rank as of_rank,
)
from conversion.ir.core import (
    Block as Block,
    Op as Op,
    Region as Region,
    Value as Value,
    expect as expect,
    types_of as types_of,
)
from conversion.ir.declaration import SEGMENTS as SEGMENTS, segment_sizes as segment_sizes
from conversion.ir.diagnostics import (
    Diagnostic as Diagnostic,
    IRError as IRError,
    ParseError as ParseError,
    VerifyError as VerifyError,
    did_you_mean as did_you_mean,
    pluralize as pluralize,
)
from conversion.ir.dialect import Dialect as Dialect, ops_in as ops_in
from conversion.ir.directives import Directive as Directive, cacheable as cacheable
from conversion.ir.dominance import (
    Dominance as Dominance,
    DominatorTree as DominatorTree,
    insertion_anchor as insertion_anchor,
    ops_of as ops_of,
    ordered_blocks as ordered_blocks,
    predecessors as predecessors,
    reachable_blocks as reachable_blocks,
)
from conversion.ir.effects import Effect as Effect, MemoryResource as MemoryResource
from conversion.ir.element_types import is_memref_element as is_memref_element
from conversion.ir.elements import (
    DenseElementsAttr as DenseElementsAttr,
    DenseResourceAttr as DenseResourceAttr,
    ElementsAttr as ElementsAttr,
    SparseElementsAttr as SparseElementsAttr,
    number_attribute as number_attribute,
)
from conversion.ir.equivalence import structurally_equal as structurally_equal
from conversion.ir.fields import (
    Attr as Attr,
    Constraint as Constraint,
    Operand as Operand,
    OperandGroups as OperandGroups,
    Operands as Operands,
    OptionalOperand as OptionalOperand,
    OptionalResult as OptionalResult,
    OwnedRegion as OwnedRegion,
    OwnedRegions as OwnedRegions,
    Result as Result,
    Results as Results,
    Successor as Successor,
    Successors as Successors,
    always as always,
    attr as attr,
    flag as flag,
    operand as operand,
    result as result,
    same_type_as as same_type_as,
)
from conversion.ir.file_info import (
    FIRST_RELEASE_WITH_PROPERTIES as FIRST_RELEASE_WITH_PROPERTIES,
    FIRST_RELEASE_WITH_STRIDED as FIRST_RELEASE_WITH_STRIDED,
    NEWEST_RELEASE as NEWEST_RELEASE,
    OLDEST_RELEASE as OLDEST_RELEASE,
)
from conversion.ir.floats import FLOAT_FORMATS as FLOAT_FORMATS, to_bits as to_bits
from conversion.ir.inlining import InlinableCall as InlinableCall
from conversion.ir.interfaces import (
    AllocationScope as AllocationScope,
    AsyncLike as AsyncLike,
    BarrierLike as BarrierLike,
    BranchLike as BranchLike,
    BufferSource as BufferSource,
    CallLike as CallLike,
    ChoiceLike as ChoiceLike,
    CopyLike as CopyLike,
    DeviceMask as DeviceMask,
    FunctionConstant as FunctionConstant,
    FunctionLike as FunctionLike,
    KernelLike as KernelLike,
    LoopLike as LoopLike,
    MemorySpaceLike as MemorySpaceLike,
    ReducingLoop as ReducingLoop,
    ReturnLike as ReturnLike,
    TagUser as TagUser,
    TokenContainer as TokenContainer,
    TransferStartLike as TransferStartLike,
    TransferWaitLike as TransferWaitLike,
    effects_of as effects_of,
    is_pure as is_pure,
)
from conversion.ir.keyword_codecs import (
    DialectEnumCodec as DialectEnumCodec,
    DialectFlagsCodec as DialectFlagsCodec,
    KeywordCodec as KeywordCodec,
    numbered_keywords as numbered_keywords,
)
from conversion.ir.layouts import (
    Shape as Shape,
    Size as Size,
    StridedLayout as StridedLayout,
    add_sizes as add_sizes,
    multiply_sizes as multiply_sizes,
    product_of_sizes as product_of_sizes,
)
from conversion.ir.locations import (
    CallSiteLocation as CallSiteLocation,
    FileLocation as FileLocation,
    FusedLocation as FusedLocation,
    Location as Location,
    NameLocation as NameLocation,
    UnknownLocation as UnknownLocation,
)
from conversion.ir.nesting import walk_nested as walk_nested
from conversion.ir.ods_codecs import (
    AffineMapCodec as AffineMapCodec,
    BitEnumCodec as BitEnumCodec,
    DenseArrayCodec as DenseArrayCodec,
    EnumAttrCodec as EnumAttrCodec,
    EnumCodec as EnumCodec,
)
from conversion.ir.origins import Origin as Origin
from conversion.ir.relayout import ElementsRelayout as ElementsRelayout
from conversion.ir.scoping import (
    AffineScope as AffineScope,
    ScopeCache as ScopeCache,
    ScopedOperands as ScopedOperands,
)
from conversion.ir.symbols import (
    Symbols as Symbols,
    SymbolTable as SymbolTable,
    check_visibility as check_visibility,
    is_symbol_table as is_symbol_table,
    symbol_users as symbol_users,
)
from conversion.ir.traits import (
    AnyLayout as AnyLayout,
    ConstantLike as ConstantLike,
    Elementwise as Elementwise,
    IsolatedFromAbove as IsolatedFromAbove,
    SealedRegion as SealedRegion,
    SelectLike as SelectLike,
    SingleBlock as SingleBlock,
    SymbolOp as SymbolOp,
    SymbolTableOp as SymbolTableOp,
    Terminator as Terminator,
    ViewLike as ViewLike,
    constant_int as constant_int,
)
from conversion.ir.types import (
    BF16 as BF16,
    F16 as F16,
    F32 as F32,
    F64 as F64,
    I1 as I1,
    I8 as I8,
    I16 as I16,
    I32 as I32,
    I64 as I64,
    INDEX as INDEX,
    AnyMemRef as AnyMemRef,
    AnyTensor as AnyTensor,
    BufferLike as BufferLike,
    ComplexType as ComplexType,
    FloatType as FloatType,
    FunctionType as FunctionType,
    IndexType as IndexType,
    IntegerType as IntegerType,
    MemRefType as MemRefType,
    NoneType as NoneType,
    OpaqueType as OpaqueType,
    ShapedType as ShapedType,
    TensorLike as TensorLike,
    TensorType as TensorType,
    TupleType as TupleType,
    UnrankedMemRefType as UnrankedMemRefType,
    UnrankedTensorType as UnrankedTensorType,
    VectorType as VectorType,
    bool_like as bool_like,
    byte_size as byte_size,
    compatible_shapes as compatible_shapes,
    element_of as element_of,
    width_of as width_of,
    with_element as with_element,
)
from conversion.legalize.adaptor import Adaptor as Adaptor
from conversion.legalize.config import (
    ConversionConfig as ConversionConfig,
    trace_conversions as trace_conversions,
)
from conversion.legalize.converter import (
    SignatureConversion as SignatureConversion,
    TypeConverter as TypeConverter,
)
from conversion.legalize.driver import (
    apply_analysis_conversion as apply_analysis_conversion,
    apply_full_conversion as apply_full_conversion,
    apply_partial_conversion as apply_partial_conversion,
)
from conversion.legalize.errors import Attempt as Attempt, ConversionError as ConversionError
from conversion.legalize.patterns import (
    OpConversionPattern as OpConversionPattern,
    conversion_pattern as conversion_pattern,
)
from conversion.legalize.retype import (
    RetypeOp as RetypeOp,
    is_retyped as is_retyped,
    retype_function as retype_function,
    retype_op as retype_op,
    set_signature as set_signature,
)
from conversion.legalize.rewriter import ConversionPatternRewriter as ConversionPatternRewriter
from conversion.legalize.structural import (
    populate_structural_patterns as populate_structural_patterns,
)
from conversion.legalize.target import ConversionTarget as ConversionTarget
from conversion.passes.base import (
    Pass as Pass,
    drop_analyses as drop_analyses,
    emit as emit,
    get_analysis as get_analysis,
    has_freed_memory as has_freed_memory,
)
from conversion.passes.cleanup import (
    CSE as CSE,
    Canonicalize as Canonicalize,
    ReconcileUnrealizedCasts as ReconcileUnrealizedCasts,
)
from conversion.passes.inliner import Inline as Inline, inline_call as inline_call
from conversion.passes.manager import (
    PassManager as PassManager,
    make_pass as make_pass,
    run_passes as run_passes,
)
from conversion.passes.options import OptionError as OptionError, option as option
from conversion.passes.symbol_dce import SymbolDCE as SymbolDCE
from conversion.registry import (
    REGISTRY as REGISTRY,
    Lazy as Lazy,
    Plugin as Plugin,
    PluginError as PluginError,
    load_plugin as load_plugin,
)
from conversion.rewrite.greedy import (
    apply_patterns_greedily as apply_patterns_greedily,
    is_dead as is_dead,
)
from conversion.rewrite.journal import Listener as Listener, transaction as transaction
from conversion.rewrite.patterns import (
    MatchFailure as MatchFailure,
    Pattern as Pattern,
    PatternError as PatternError,
    RewritePattern as RewritePattern,
    RewritePatternSet as RewritePatternSet,
    Sweep as Sweep,
    first_parameter_classes as first_parameter_classes,
    rewrite_pattern as rewrite_pattern,
)
from conversion.rewrite.regions import erase_unreachable_blocks as erase_unreachable_blocks
from conversion.rewrite.rewriter import Rewriter as Rewriter
from conversion.rewrite.symbols import (
    insert_symbol as insert_symbol,
    rename_symbol as rename_symbol,
)
from conversion.text.affine_syntax import (
    parse_affine_expr as parse_affine_expr,
    parse_affine_map as parse_affine_map,
    spell_affine_expr as spell_affine_expr,
    spell_affine_map as spell_affine_map,
)
from conversion.text.attribute_parser import AttributeParser as AttributeParser
from conversion.text.attribute_printer import AttributePrinter as AttributePrinter, quote as quote
from conversion.text.fragments import parse_attribute as parse_attribute, parse_type as parse_type
from conversion.text.functions import FunctionOp as FunctionOp, FunctionSyntax as FunctionSyntax
from conversion.text.names import ValueNames as ValueNames
from conversion.text.options import PrintOptions as PrintOptions
from conversion.text.parser import Parser as Parser, parse as parse
from conversion.text.printer import Printer as Printer, to_text as to_text, write as write
from conversion.text.state import OpState as OpState, RegionArgument as RegionArgument
from conversion.verifier import (
    check_declared as check_declared,
    check_types as check_types,
    verify as verify,
)

__version__: str
