"""Which functions call which."""

from collections.abc import Sequence

from conversion.ir.attributes import SymbolRefAttr
from conversion.ir.core import Op
from conversion.ir.interfaces import CallLike, FunctionLike
from conversion.ir.symbols import Symbols
from conversion.support.graphs import components


class CallGraph:
    """The calls among the functions in `root`. `ops` is `root.walk()`, if that is at hand."""

    def __init__(self, root: Op, ops: Sequence[Op] | None = None) -> None:
        ops = root.walk() if ops is None else ops
        self.symbols = Symbols()
        self.is_alone = isinstance(root, FunctionLike)
        """Whether a single function is looked at, so that its callers are out of sight."""
        self.callee: dict[Op, FunctionLike] = {}
        self.calls: dict[FunctionLike, list[CallLike]] = {
            op: [] for op in ops if isinstance(op, FunctionLike)
        }
        """The direct calls of each function."""
        self.referenced: dict[FunctionLike, list[Op]] = {}
        """The other ops that name a function, which may then be called from anywhere."""
        edges: dict[FunctionLike, list[FunctionLike]] = {function: [] for function in self.calls}
        names_symbols: dict[object, list[str]] = {}
        for op in ops:
            names = names_symbols.get(op.attributes)
            if names is None:
                found = (a.name for a in op.attributes.values() if isinstance(a, SymbolRefAttr))
                names = names_symbols[op.attributes] = list(found)
            for name in names:
                if not isinstance(function := self.symbols.lookup(op, name), FunctionLike):
                    continue
                if not isinstance(op, CallLike):
                    self.referenced.setdefault(function, []).append(op)
                    continue
                self.callee[op] = function
                if function in self.calls:
                    self.calls[function].append(op)
                    if (caller := op.enclosing(FunctionLike)) in edges:
                        edges[caller].append(function)
        self.groups = components(edges)
        """The functions in groups that call each other, callees before their callers."""
        self.recursive = {
            function
            for group in self.groups
            for function in group
            if len(group) > 1 or function in edges[function]
        }

    def is_used(self, function: FunctionLike) -> bool:
        """Whether any op may call `function`. One that is looked at on its own may be."""
        return bool(self.calls.get(function)) or function in self.referenced or self.is_alone

    def changeable(self, even_public: bool) -> list[FunctionLike]:
        """The functions whose signature may change, because all their users are calls in sight."""
        functions = () if self.is_alone else (f for group in self.groups for f in group)
        return [
            f for f in functions if f not in self.referenced and (even_public or not f.is_public)
        ]
