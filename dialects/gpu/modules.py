"""The modules and functions that are compiled for a device."""

from conversion import (
    I32,
    Attr,
    Attribute,
    DictAttr,
    Effect,
    FunctionSyntax,
    IsolatedFromAbove,
    Op,
    OpaqueAttr,
    Operands,
    OpState,
    OwnedRegion,
    Parser,
    Printer,
    RegionArgument,
    ReturnLike,
    SingleBlock,
    SizesCodec,
    SymbolNameCodec,
    SymbolOp,
    SymbolTableOp,
    Type,
    attr,
    check_types,
    flag,
)
from dialects.common.checks import check_body, check_parent, check_return, is_of_a_dialect
from dialects.common.directives import VALUES_FORMAT
from dialects.gpu.attributions import KernelBody

KNOWN_SIZES = "known_block_size", "known_grid_size", "known_cluster_size"


class ModuleOp(
    SymbolOp,
    SymbolTableOp,
    IsolatedFromAbove,
    SingleBlock,
    name="gpu.module",
    format="$sym_name (`<` $offloading_handler^ `>`)? ($targets^)? attr-dict-with-keyword $body",
):
    """Code for a device. Nothing in it can name a symbol outside."""

    has_graph_regions = True

    sym_name: Attr[str] = attr(codec=SymbolNameCodec())
    body: OwnedRegion
    targets: Attr[tuple[Attribute, ...] | None] = attr(default=None)
    offloading_handler: Attr[Attribute | None] = attr(default=None, key="offloadingHandler")

    def verify(self) -> None:
        check_body(self, self.body, ())
        self.require(self.targets != (), "needs a target in its list of targets")
        _check_not_builtin(self, self.offloading_handler, *self.targets or ())


def _check_not_builtin(op: Op, *attributes: Attribute | None) -> None:
    for attribute in attributes:
        if attribute is not None and not is_of_a_dialect(attribute):
            raise op.error(f"expects an attribute of a dialect, but has {attribute}")


_FIRST_OBJECT = OpaqueAttr("gpu.select_object", None)


class BinaryOp(
    SymbolOp,
    name="gpu.binary",
    format="$sym_name custom<handler>($offloading_handler) attr-dict $objects",
):
    """A `gpu.module` that was compiled, with an object for each target."""

    sym_name: Attr[str] = attr(codec=SymbolNameCodec())
    objects: Attr[tuple[Attribute, ...]]
    offloading_handler: Attr[Attribute | None] = attr(default=None, key="offloadingHandler")

    @classmethod
    def parse_handler(cls, parser: Parser, state: OpState) -> None:
        handler: Attribute = _FIRST_OBJECT
        if parser.accept("<"):
            handler = parser.attribute()
            parser.expect(">")
        state.set_attribute("offloading_handler", handler)

    def print_handler(self, printer: Printer) -> str:
        handler = self.offloading_handler or _FIRST_OBJECT
        return "" if handler is _FIRST_OBJECT else f" <{printer.attribute(handler)}>"

    def verify_signature(self) -> None:
        self.require(self.objects, "needs at least one object")
        _check_not_builtin(self, self.offloading_handler, *self.objects)


class FuncOp(FunctionSyntax, KernelBody, name="gpu.func"):
    """A function on a device. The host can launch one that is a `kernel`."""

    has_visibility_keyword = False
    clause_keys = (
        "gpu.kernel",
        "workgroup_attributions",
        "workgroup_attrib_attrs",
        "private_attrib_attrs",
    )

    is_kernel: Attr[bool] = flag(default=False, key="gpu.kernel")
    workgroup_attrib_attrs: Attr[tuple[DictAttr, ...] | None] = attr(default=None)
    private_attrib_attrs: Attr[tuple[DictAttr, ...] | None] = attr(default=None)
    known_block_size: Attr[tuple[int, ...] | None] = attr(default=None, codec=SizesCodec(I32))
    known_grid_size: Attr[tuple[int, ...] | None] = attr(default=None, codec=SizesCodec(I32))
    known_cluster_size: Attr[tuple[int, ...] | None] = attr(default=None, codec=SizesCodec(I32))

    @property
    def parameter_count(self) -> int:
        return len(self.function_type.inputs)

    @classmethod
    def parse_clauses(cls, parser: Parser, state: OpState) -> list[RegionArgument]:
        attributions = cls.read_attributions(parser, state)
        if parser.accept("kernel"):
            state.set_attribute("is_kernel", True)
        return attributions

    def print_clauses(self, printer: Printer) -> str:
        return self.write_attributions(printer) + " kernel" * self.is_kernel

    def verify_entry(self) -> None:
        parameters = self.body.entry.arguments[: self.parameter_count]
        check_types(self, "body takes", parameters, self.function_type.inputs, "it takes")
        self.verify_attributions()

    def verify(self) -> None:
        check_parent(self, ModuleOp.name)
        self.require(self.body.blocks, "needs a body")
        super().verify()
        self.require(
            not (self.is_kernel and self.function_type.results), "is a kernel, but has results"
        )
        for key in KNOWN_SIZES:
            sizes = getattr(self, key)
            self.require(sizes is None or len(sizes) == 3, f"needs three sizes in '{key}'")


class ReturnOp(ReturnLike, name="gpu.return", effects=Effect.NONE, format=VALUES_FORMAT):
    """Leaves a `gpu.func` with its results."""

    values: Operands[Type]

    def verify(self) -> None:
        check_return(self, FuncOp)
