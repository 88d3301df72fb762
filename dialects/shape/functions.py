"""Libraries of functions that compute the shapes of other ops' results."""

from conversion import (
    Attr,
    DictAttr,
    Effect,
    FunctionOp,
    IsolatedFromAbove,
    Operands,
    OwnedRegion,
    ReturnLike,
    SingleBlock,
    SymbolNameCodec,
    SymbolOp,
    SymbolTableOp,
    Type,
    attr,
)
from dialects.common.checks import check_body, check_return, check_yield
from dialects.common.directives import VALUES_FORMAT


class FunctionLibraryOp(
    SymbolOp,
    SymbolTableOp,
    IsolatedFromAbove,
    SingleBlock,
    name="shape.function_library",
    format="$sym_name attr-dict-with-keyword $body `mapping` $mapping",
):
    """Holds shape functions. `mapping` gives the function for each op's name."""

    has_graph_regions = True
    default_dialect = "shape"

    sym_name: Attr[str] = attr(codec=SymbolNameCodec())
    mapping: Attr[DictAttr]
    body: OwnedRegion
    sym_visibility: Attr[str | None] = attr(default=None)

    def verify(self) -> None:
        check_body(self, self.body, ())


class FuncOp(FunctionOp, name="shape.func"):
    """A function on shapes."""

    default_dialect = "shape"


class ReturnOp(ReturnLike, name="shape.return", effects=Effect.NONE, format=VALUES_FORMAT):
    """Leaves a `shape.func` with its results."""

    values: Operands[Type]

    def verify(self) -> None:
        check_return(self, FuncOp)


class YieldOp(ReturnLike, name="shape.yield", effects=Effect.NONE, format=VALUES_FORMAT):
    """Passes values to the next step of a `shape.reduce`."""

    values: Operands[Type]

    def verify(self) -> None:
        check_yield(self, "shape.reduce", FunctionLibraryOp.name)
