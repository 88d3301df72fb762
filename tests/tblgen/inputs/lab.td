// A dialect with one of each thing that the importer handles. After a change, write lab.json again:
//   llvm-tblgen --dump-json -DSTAND_IN lab.td -o lab.json

#ifdef STAND_IN
include "stand_in.td"
#else
include "mlir/IR/EnumAttr.td"
include "mlir/IR/OpAsmInterface.td"
include "mlir/IR/SymbolInterfaces.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"
#endif

def Lab : Dialect {
  let name = "lab";
  let cppNamespace = "::lab";
  let summary = "Samples and what is done to them.";
}

// Another dialect, which lab only refers to.

def Depot : Dialect { let name = "depot"; let cppNamespace = "::depot"; }
def Depot_Shelf : TypeDef<Depot, "Shelf"> {
  let mnemonic = "shelf";
  let parameters = (ins "unsigned":$level);
  let assemblyFormat = "`<` $level `>`";
}
def Depot_Key : TypeDef<Depot, "Key"> { let mnemonic = "key"; }
def Depot_Label : AttrDef<Depot, "Label"> {
  let mnemonic = "label";
  let parameters = (ins "int64_t":$number);
  let assemblyFormat = "`<` $number `>`";
}

// Enums

let cppNamespace = "::lab" in {
  def Phase : I32EnumAttr<"Phase", "A state of matter.", [
    I32EnumAttrCase<"Solid", 0, "solid">,
    I32EnumAttrCase<"Liquid", 1, "liquid">,
    I32EnumAttrCase<"SuperCooled", 7, "super.cooled">]> {
    let genSpecializedAttr = 0;
  }
  def Hazards : I32BitEnumAttr<"Hazards", "", [
    I32BitEnumAttrCaseNone<"none">, I32BitEnumAttrCaseBit<"acid", 0>, I32BitEnumAttrCaseBit<"fire", 3>]>;
}
def Lab_PhaseAttr : EnumAttr<Lab, Phase, "phase"> { let assemblyFormat = "`<` $value `>`"; }

// Types and attributes

def Lab_Ticket : TypeDef<Lab, "Ticket"> { let mnemonic = "ticket"; }
def Lab_Vial : TypeDef<Lab, "Vial"> {
  let summary = "Holds one value.";
  let mnemonic = "vial";
  let parameters = (ins "::mlir::Type":$contentType, DefaultValuedParameter<"unsigned", "10">:$size);
  let assemblyFormat = "`<` $contentType (`,` $size^)? `>`";
  let genVerifyDecl = 1;
}
def Lab_Rack : TypeDef<Lab, "Rack"> {
  let mnemonic = "rack";
  let parameters = (ins "int64_t":$rows, "int64_t":$columns);
  let hasCustomAssemblyFormat = 1;
}
def Lab_Recipe : AttrDef<Lab, "Recipe"> {
  let mnemonic = "recipe";
  let parameters = (ins
    OptionalParameter<"::mlir::StringAttr">:$byWhom,
    "Phase":$phase,
    OptionalParameter<"::mlir::FlatSymbolRefAttr">:$protocol,
    ArrayRefParameter<"int64_t">:$steps);
  let assemblyFormat = "`<` struct(params) `>`";
}

// Constraints

def Lab_Samples : Type<TensorRankOf<[F32, I32], [1, 2]>.predicate, "a row or a plate of samples">;
def Lab_Sterile : Type<And<[AnyTensor.predicate, CPred<"::lab::isSterile($_self)">]>, "sterile">;
def Lab_NoFloat : Type<Neg<AnyFloat.predicate>, "no float">;

// Ops

class Lab_Op<string name, list<Trait> traits = []> : Op<Lab, name, traits>;

def Lab_MixOp : Lab_Op<"mix", [Pure, SameOperandsAndResultType]> {
  let summary = "Mixes two sets of samples.";
  let description = [{
    The result has the type of both.

      An indented line stays so.
  }];
  let arguments = (ins Lab_Samples:$lhs, Lab_Samples:$rhs, DefaultValuedAttr<F32Attr, "0.5f">:$ratio);
  let results = (outs Lab_Samples:$result);
  let assemblyFormat = "$lhs `,` $rhs (`at` $ratio^)? attr-dict `:` type($result)";
}

def Lab_DiluteOp : Lab_Op<"dilute",
    [NoMemoryEffect, ResultsBroadcastableShape, SameOperandsAndResultElementType]> {
  let arguments = (ins AnyTensor:$samples, AnyTensor:$water);
  let results = (outs AnyTensor);
  let assemblyFormat = "operands attr-dict `:` functional-type(operands, results)";
}

def Lab_HeatOp : Lab_Op<"heat", [Pure, SameOperandsAndResultShape]> {
  let arguments = (ins
    Lab_Sterile:$samples,
    DefaultValuedAttr<Lab_PhaseAttr, "::lab::Phase::Liquid">:$untilPhase,
    DefaultValuedAttr<Hazards, "Hazards::acid | Hazards::fire">:$hazards,
    ConfinedAttr<DenseI64ArrayAttr, [DenseArrayCount<2>]>:$range,
    DefaultValuedOptionalAttr<I32Attr, "3">:$minutes,
    OptionalAttr<StrArrayAttr>:$notes,
    UnitAttr:$isCovered);
  let results = (outs AnyTensor:$heated);
  let assemblyFormat = [{
    $samples $range oilist(`until` $untilPhase | `despite` $hazards | `covered` $isCovered)
    attr-dict `:` type($samples) `->` type($heated)
  }];
  let hasVerifier = 1;
}

def Lab_StandardOp : Lab_Op<"standard", [Pure, AllTypesMatch<["value", "result"]>]> {
  let arguments = (ins ElementsAttr:$value);
  let results = (outs AnyTensor:$result);
  let assemblyFormat = "attr-dict $value";
}

def Lab_BlankOp : Lab_Op<"blank", [Pure, ConstantLike]> {
  let arguments = (ins ElementsAttr:$samples);
  let results = (outs AnyTensor:$result);
}

// Its attribute only names the constant.
def Lab_StockOp : Lab_Op<"stock", [Pure, ConstantLike]> {
  let arguments = (ins I32Attr:$number);
  let results = (outs I32:$result);
}

def Lab_FillOp : Lab_Op<"fill", [Pure, TypesMatchWith<"the vial holds the value", "vial", "value",
    "::llvm::cast<VialType>($_self).getContentType()">]> {
  let arguments = (ins Lab_NoFloat:$value, OptionalAttr<Lab_Recipe>:$recipe);
  let results = (outs Lab_Vial:$vial, Lab_Ticket:$ticket);
  let assemblyFormat = "$value (`by` $recipe^)? attr-dict `:` type($vial)";
}

def Lab_StoreOp : Lab_Op<"store"> {
  let arguments = (ins Lab_Rack:$rack, Depot_Shelf:$shelf, Depot_Key:$key, Depot_Label:$label);
  let assemblyFormat = "$rack `on` $shelf `with` $key `as` $label attr-dict `:` type($rack) `,` type($shelf)";
}

// Its fields have the names of a keyword and of members of every op.
def Lab_SortOp : Lab_Op<"sort", [AttrSizedOperandSegments]> {
  let arguments = (ins
    Variadic<Index>:$from, DenseI64ArrayAttr:$location,
    VariadicOfVariadic<I32, "batchSizes">:$batches, DenseI32ArrayAttr:$batchSizes,
    Optional<I1>:$reversed, StrAttr:$name);
  let assemblyFormat = [{
    $name custom<DynamicIndexList>($from, $location) `{` $batches `}` (`if` $reversed^)? attr-dict
  }];
}

def Lab_LogOp : Lab_Op<"log"> {
  let arguments = (ins
    ArrayProp<I64Prop>:$readings, NamedEnumProp<Phase, "phase">:$phase, UnitProp:$final,
    OptionalProp<I64Prop>:$page);
  let assemblyFormat = "$readings $phase (`final` $final^)? (`page` $page^)? attr-dict";
}

// Effects

def Lab_ReadOp : Lab_Op<"read", [TypesMatchWith<"an element", "plate", "value",
    "::llvm::cast<::mlir::MemRefType>($_self).getElementType()">]> {
  let arguments = (ins Arg<AnyMemRef, "What is read.", [MemRead]>:$plate, Variadic<Index>:$at);
  let results = (outs AnyFloat:$value);
  let assemblyFormat = "$plate `[` $at `]` attr-dict `:` type($plate)";
}
def Lab_WipeOp : Lab_Op<"wipe"> { let arguments = (ins Arg<AnyMemRef, "", [MemWrite]>:$plate); }
def Lab_SealOp : Lab_Op<"seal"> { let arguments = (ins Arg<Lab_Ticket, "", [MemWrite]>:$ticket); }
def Lab_OrderOp : Lab_Op<"order"> { let results = (outs Res<AnyMemRef, "", [MemAlloc]>:$plate); }
def Lab_TagOp : Lab_Op<"tag", [Pure]> {
  let arguments = (ins AnyMemRef:$plate);
  let results = (outs Lab_Ticket:$ticket);
}
def Lab_AlarmOp : Lab_Op<"alarm", [MemoryEffects<[MemWrite]>]>;
def Lab_ProbeOp : Lab_Op<"probe", [DeclareOpInterfaceMethods<MemoryEffectsOpInterface>]> {
  let results = (outs I32:$reading);
}

// Regions and symbols

def Lab_BatchOp : Lab_Op<"batch", [RecursiveMemoryEffects, SingleBlockImplicitTerminator<"DoneOp">]> {
  let regions = (region SizedRegion<1>:$body);
  let assemblyFormat = "$body attr-dict";
}
def Lab_DoneOp : Lab_Op<"done", [Pure, Terminator, HasParent<"BatchOp">]> {
  let assemblyFormat = "attr-dict";
}
def Lab_HoodOp : Lab_Op<"hood", [AffineScope]> { let regions = (region AnyRegion:$body); }
def Lab_GotoOp : Lab_Op<"goto", [Terminator]> {
  let successors = (successor AnySuccessor:$step);
  let assemblyFormat = "$step attr-dict";
}
def Lab_ProtocolOp : Lab_Op<"protocol", [IsolatedFromAbove, OpAsmOpInterface, Symbol]> {
  let arguments = (ins SymbolNameAttr:$sym_name, TypeAttr:$function_type);
  let regions = (region AnyRegion:$steps);
  let hasCustomAssemblyFormat = 1;
  let extraClassDeclaration = [{ static StringRef getDefaultDialect() { return "lab"; } }];
}

// Syntax in C++

def Lab_SpinOp : Lab_Op<"spin"> {
  let arguments = (ins I32:$speed, OptionalAttr<I32Attr>:$seconds);
  let assemblyFormat = "$speed (`for` custom<Duration>($seconds)^)? attr-dict";
}
def Lab_ChillOp : Lab_Op<"chill"> {
  let arguments = (ins
    AnyTensor:$samples, I32:$degrees, I32Attr:$hours,
    DefaultValuedAttr<Lab_PhaseAttr, "::lab::Phase::Solid">:$untilPhase);
  let results = (outs AnyTensor:$chilled);
  let hasCustomAssemblyFormat = 1;
}
def Lab_WeighOp : Lab_Op<"weigh", [DeclareOpInterfaceMethods<InferTypeOpInterface>]> {
  let arguments = (ins AnyTensor:$samples);
  let results = (outs AnyType:$weight);
  let assemblyFormat = "$samples attr-dict `:` type($samples)";
}
