// Stands in for MLIR's base files, so that lab.json owes nothing to them. It has the classes and
// the fields that the importer looks at, and no more.

def ins; def outs; def region; def successor;

class Dialect { string name; string cppNamespace; string summary = ""; string description = ""; }

// Predicates

class Pred;
class CPred<string cpp> : Pred { string predExpr = cpp; }
class Combiner;
foreach kind = ["And", "Or", "Not", "SubstLeaves"] in def PredCombiner#kind : Combiner;
class Tree<Combiner how, list<Pred> parts> : Pred { Combiner kind = how; list<Pred> children = parts; }
class And<list<Pred> parts> : Tree<PredCombinerAnd, parts>;
class Or<list<Pred> parts> : Tree<PredCombinerOr, parts>;
class Neg<Pred part> : Tree<PredCombinerNot, [part]>;
class SubstLeaves<string old, string new, Pred part> : Tree<PredCombinerSubstLeaves, [part]> {
  string pattern = old;
  string replacement = new;
}
class Isa<string cpp> : CPred<"::llvm::isa<" # cpp # ">($_self)">;
class Constraint<Pred holds, string words> { Pred predicate = holds; string summary = words; }

// Types

class TypeConstraint<Pred holds, string words> : Constraint<holds, words>;
class Type<Pred holds, string words = "", string builder = ""> : TypeConstraint<holds, words> {
  string builderCall = builder;
}
class Variadic<Type one> : TypeConstraint<one.predicate, one.summary> { Type baseType = one; }
class Optional<Type one> : TypeConstraint<one.predicate, one.summary> { Type baseType = one; }
class VariadicOfVariadic<Type one, string sizes> : Variadic<one> { string segmentAttrName = sizes; }
class I<int n> : Type<CPred<"$_self.isSignlessInteger(" # n # ")">, "",
                      "$_builder.getIntegerType(" # n # ")">;
def I1 : I<1>;
def I32 : I<32>;
def F32 : Type<CPred<"$_self.isF32()">, "", "$_builder.getF32Type()">;
def Index : Type<Isa<"::mlir::IndexType">, "", "$_builder.getIndexType()">;
def AnyFloat : Type<Isa<"::mlir::FloatType">>;
def AnyType : Type<CPred<"true">>;
def AnyMemRef : Type<Isa<"::mlir::MemRefType">>;
def AnyTensor : Type<Isa<"::mlir::TensorType">>;
class TensorRankOf<list<Type> elements, list<int> ranks> : Type<And<[
  Isa<"::mlir::RankedTensorType">,
  Or<!foreach(n, ranks, CPred<"::llvm::cast<::mlir::ShapedType>($_self).getRank() == " # n>)>,
  SubstLeaves<"$_self", "getElementTypeOrSelf($_self)", Or<!foreach(t, elements, t.predicate)>>]>>;

// Attributes

class Attr<Pred holds, string cpp, string words = ""> : Constraint<holds, words> {
  string storageType = cpp;
  string defaultValue = "";
  bit isOptional = 0;
}
class Builtin<string cpp> : Attr<Isa<"::mlir::" # cpp>, "::mlir::" # cpp>;
class Around<Attr inner, Pred holds = inner.predicate, string words = inner.summary>
    : Attr<holds, inner.storageType, words> {
  Attr baseAttr = inner;
}
class OptionalAttr<Attr inner> : Around<inner> { let isOptional = 1; }
class DefaultValuedAttr<Attr inner, string cpp> : Around<inner> { let defaultValue = cpp; }
class DefaultValuedOptionalAttr<Attr inner, string cpp> : OptionalAttr<inner> { let defaultValue = cpp; }
class ConfinedAttr<Attr inner, list<Constraint> more>
    : Around<inner, And<[inner.predicate] # !foreach(each, more, each.predicate)>, !head(more).summary>;
class DenseArrayCount<int n> : Constraint<CPred<"$_self.size() == " # n>, "exactly " # n # " sizes">;
def I32Attr : Builtin<"IntegerAttr"> { Type valueType = I32; }
def F32Attr : Builtin<"FloatAttr"> { Type valueType = F32; }
def UnitAttr : Builtin<"UnitAttr"> { let isOptional = 1; }
def StrAttr : Builtin<"StringAttr">;
def SymbolNameAttr : Builtin<"StringAttr">;
def StrArrayAttr : Builtin<"ArrayAttr"> { Attr elementAttr = StrAttr; }
foreach cpp = ["BoolAttr", "TypeAttr", "ElementsAttr", "FlatSymbolRefAttr", "DenseI32ArrayAttr",
               "DenseI64ArrayAttr"] in
  def ""#cpp : Builtin<cpp>;

// A dialect's types and attributes

class AttrOrTypeDef<Dialect owner, string cpp> {
  Dialect dialect = owner;
  string cppClassName = cpp;
  string cppType = owner.cppNamespace # "::" # cpp;
  string mnemonic;
  dag parameters = (ins);
  string assemblyFormat;
  bit hasCustomAssemblyFormat = 0;
  bit genVerifyDecl = 0;
}
class TypeDef<Dialect owner, string stem>
    : AttrOrTypeDef<owner, stem # "Type">, Type<Isa<owner.cppNamespace # "::" # stem # "Type">> {
  let builderCall = !if(!empty(parameters), "$_builder.getType<" # cppType # ">()", "");
}
class AttrDef<Dialect owner, string stem>
    : AttrOrTypeDef<owner, stem # "Attr">, Attr<Isa<owner.cppNamespace # "::" # stem # "Attr">, "">;
class DefaultValuedParameter<string cpp, string value> {
  string cppType = cpp;
  string defaultValue = value;
}
class OptionalParameter<string cpp> : DefaultValuedParameter<cpp, cpp # "()">;
class ArrayRefParameter<string cpp> : DefaultValuedParameter<"::llvm::ArrayRef<" # cpp # ">", "">;

// Enums

class I32EnumAttrCase<string cpp, int number, string keyword = cpp> {
  string symbol = cpp;
  int value = number;
  string str = keyword;
}
class I32BitEnumAttrCaseNone<string cpp> : I32EnumAttrCase<cpp, 0>;
class I32BitEnumAttrCaseBit<string cpp, int at> : I32EnumAttrCase<cpp, !shl(1, at)>;
class EnumInfo<string cpp, list<I32EnumAttrCase> cases> {
  string className = cpp;
  string cppNamespace = "";
  list<I32EnumAttrCase> enumerants = cases;
  bit genSpecializedAttr = 1;
}
class I32EnumAttr<string cpp, string words, list<I32EnumAttrCase> cases>
    : EnumInfo<cpp, cases>, Attr<CPred<"true">, "", words>;
class I32BitEnumAttr<string cpp, string words, list<I32EnumAttrCase> cases>
    : I32EnumAttr<cpp, words, cases> {
  int validBits = -1;
}
class EnumAttr<Dialect owner, EnumInfo info, string keyword> : AttrDef<owner, info.className> {
  EnumInfo enum = info;
  let mnemonic = keyword;
  let parameters = !dag(ins, [info.cppNamespace # "::" # info.className], ["value"]);
}

// Properties

class Property<string cpp, string reads = "FieldParser"> {
  string storageType = cpp;
  string parser = reads;
}
def I64Prop : Property<"int64_t">;
def UnitProp : Property<"bool"> { string convertToAttribute = "UnitAttr"; string defaultValue = "false"; }
class ArrayProp<Property item> : Property<"::llvm::SmallVector<" # item.storageType # ">">;
class OptionalProp<Property item> : Property<"std::optional<" # item.storageType # ">"> {
  string defaultValue = "std::nullopt";
}
class NamedEnumProp<EnumInfo info, string keyword> : Property<info.className> {
  EnumInfo enum = info;
  string mnemonic = keyword;
}

// Traits

class Trait;
class TraitList<list<Trait> members> : Trait { list<Trait> traits = members; }
class Native<string cpp> : Trait { string trait = cpp; }
foreach cpp = ["AttrSizedOperandSegments", "SameOperandsAndResultType", "ResultsBroadcastableShape",
               "SameOperandsAndResultElementType", "SameOperandsAndResultShape", "SingleBlock",
               "AffineScope", "ConstantLike"] in
  def ""#cpp : Native<cpp>;
def Terminator : Native<"IsTerminator">;
def IsolatedFromAbove : Native<"IsIsolatedFromAbove">;
def Symbol : Native<"SymbolOpInterface::Trait">;
def OpAsmOpInterface : Native<"OpAsmOpInterface::Trait">;
def RecursiveMemoryEffects : Native<"HasRecursiveMemoryEffects">;
def MemoryEffectsOpInterface : Native<"MemoryEffectOpInterface::Trait">;
def InferTypeOpInterface : Native<"InferTypeOpInterface::Trait">;
class DeclareOpInterfaceMethods<Native interface> : Native<interface.trait>;
class HasParent<string cpp> : Native<"HasParent<" # cpp # ">::Impl">;
class SingleBlockImplicitTerminator<string cpp>
    : TraitList<[SingleBlock, Native<"SingleBlockImplicitTerminator<" # cpp # ">::Impl">]>;

class PredTrait<string words> : Trait { string summary = words; }
class AllTypesMatch<list<string> fields> : PredTrait<""> { list<string> values = fields; }
class AllShapesMatch<list<string> fields> : PredTrait<""> { list<string> values = fields; }
class TypesMatchWith<string words, string from, string to, string cpp> : PredTrait<words> {
  string lhs = from;
  string rhs = to;
  string transformer = cpp;
}

class MemoryEffect<string cpp> { string effect = cpp; }
def MemRead : MemoryEffect<"Read">;
def MemWrite : MemoryEffect<"Write">;
def MemAlloc : MemoryEffect<"Allocate">;
class MemoryEffects<list<MemoryEffect> all> : Native<"MemoryEffectOpInterface::Trait"> {
  list<MemoryEffect> effects = all;
}
def NoMemoryEffect : MemoryEffects<[]>;
def Pure : TraitList<[NoMemoryEffect, Native<"AlwaysSpeculatableImplTrait">]>;

// Ops

class OpVariable<Constraint inner, string words, list<MemoryEffect> effects> {
  Constraint constraint = inner;
  string summary = words;
  list<MemoryEffect> decorators = effects;
}
class Arg<Constraint inner, string words, list<MemoryEffect> effects> : OpVariable<inner, words, effects>;
class Res<Constraint inner, string words, list<MemoryEffect> effects> : OpVariable<inner, words, effects>;
class SizedRegion<int n> : Constraint<CPred<"::llvm::hasNItems($_self, " # n # ")">, "">;
def AnyRegion : Constraint<CPred<"true">, "">;
def AnySuccessor : Constraint<?, "">;

class Op<Dialect owner, string keyword, list<Trait> all = []> {
  Dialect opDialect = owner;
  string cppNamespace = owner.cppNamespace;
  string opName = keyword;
  list<Trait> traits = all;
  string summary = "";
  string description = "";
  dag arguments = (ins);
  dag results = (outs);
  dag regions = (region);
  dag successors = (successor);
  string assemblyFormat;
  string extraClassDeclaration;
  bit hasCustomAssemblyFormat = 0;
  bit hasVerifier = 0;
}
