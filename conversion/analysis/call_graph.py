"""Which functions call which, and summaries of functions that are computed callees first.

The functions are split into strongly connected components, the `groups`. Invariant: a group comes
after every group that it calls, so only the summaries of recursive functions need a fixed point.
"""

from collections.abc import Callable, Iterator, Sequence

from conversion.analysis.op_index import index_ops
from conversion.ir.attributes import ArrayAttr, DictAttr, SymbolRefAttr
from conversion.ir.base import Attribute
from conversion.ir.builtin import UnregisteredOp, VerbatimOp
from conversion.ir.core import Op
from conversion.ir.interfaces import CallLike, FunctionLike
from conversion.ir.symbols import Symbols
from conversion.ir.traits import SymbolTableOp, Terminator
from conversion.passes.base import get_analysis
from conversion.support.generics import TypeVar
from conversion.support.graphs import components

_Summary = TypeVar("_Summary")

_CONTAINERS = (ArrayAttr, DictAttr)


class CallGraph:
    """The calls among the functions in `root`."""

    def __init__(self, root: Op) -> None:
        ops = get_analysis(Op.walk, root)
        self.root = root
        self.symbols = Symbols()
        self.is_alone = isinstance(root, FunctionLike)
        """Whether `root` is a single function, whose callers are then unknown."""
        self.calls: dict[FunctionLike, list[CallLike]] = {
            op: [] for op in index_ops(root).find(FunctionLike)
        }
        """Each function, with the direct calls of it."""
        self.referenced: dict[FunctionLike, list[Op]] = {}
        """The other ops that name a function, which may then be called from anywhere."""
        self._callees: dict[FunctionLike, list[FunctionLike]] = {f: [] for f in self.calls}
        named: dict[object, list[SymbolRefAttr]] = {}
        for op in ops:
            names = named.get(op.attributes)
            if names is None:
                names = named[op.attributes] = _symbols_in(op.attributes)
            for name in names:
                for function in self.symbols.resolve(op, name):
                    if isinstance(function, FunctionLike):
                        self._add_user(op, function)
        if self.referenced:
            indirect = (op for op in ops if isinstance(op, CallLike) and op.callee_name is None)
            for caller in {op.enclosing(FunctionLike) for op in indirect} & self._callees.keys():
                assert caller is not None
                self._callees[caller] += (f for f in self.referenced if f in self.calls)
        self.groups = components(self._callees)
        """The functions in groups that call each other, callees before their callers.

        An indirect call counts as one of every function that is referenced.
        """
        self.recursive = {
            function
            for group in self.groups
            for function in group
            if len(group) > 1 or function in self._callees[function]
        }

    def _add_user(self, op: Op, function: FunctionLike) -> None:
        if isinstance(op, VerbatimOp):  # a transform script calls nothing
            return
        if not isinstance(op, CallLike):
            self.referenced.setdefault(function, []).append(op)
        elif function in self.calls:
            self.calls[function].append(op)
            if (caller := op.enclosing(FunctionLike)) in self._callees:
                self._callees[caller].append(function)

    def callee(self, call: CallLike) -> FunctionLike | None:
        """The function that `call` names, unless the call is indirect."""
        name = call.callee_name
        found = None if name is None else self.symbols.lookup(call, name)
        return found if isinstance(found, FunctionLike) else None

    def is_used(self, function: Op) -> bool:
        """Whether any op may call `function`. If it is the root, that is assumed."""
        if not isinstance(function, FunctionLike):
            return False
        return bool(self.calls.get(function)) or function in self.referenced or self.is_alone

    def changeable(self, even_public: bool) -> list[FunctionLike]:
        """The functions whose signature may change, because all their users are known calls."""
        functions = () if self.is_alone else (f for group in self.groups for f in group)
        return [
            f for f in functions if f not in self.referenced and (even_public or not f.is_public)
        ]

    def bodies(self) -> list[Op]:
        """The functions that have a body, callees first; then the unknown ops that may be such."""
        functions = (f for group in self.groups for f in group if not f.is_declaration)
        return [*functions, *_unknown_functions(self.root)]

    def solve_group(
        self,
        group: Sequence[FunctionLike],
        summaries: dict[Op, _Summary],
        least: Callable[[FunctionLike], _Summary],
        summarize: Callable[[FunctionLike], _Summary],
        join: Callable[[_Summary, _Summary], _Summary],
    ) -> None:
        """Fills `summaries` for one of `groups`; `summarize` reads those of the callees.

        Those of recursive functions start from the `least`, and are joined to a fixed point.
        """
        group = [function for function in group if not function.is_declaration]
        if self.recursive.isdisjoint(group):
            summaries.update((function, summarize(function)) for function in group)
            return
        summaries.update((function, least(function)) for function in group)
        is_stable = False
        while not is_stable:
            is_stable = True
            for function in group:
                assumed = summaries[function]
                summaries[function] = join(assumed, summarize(function))
                is_stable &= summaries[function] == assumed


def _symbols_in(attributes: DictAttr) -> list[SymbolRefAttr]:
    """The symbols that an op names, also inside arrays and an unknown op's properties."""
    found: dict[SymbolRefAttr, None] = {}
    pending = list(attributes.values())
    seen: set[Attribute] = set()
    for attribute in pending:
        if isinstance(attribute, SymbolRefAttr):
            found[attribute] = None
        elif isinstance(attribute, _CONTAINERS) and attribute not in seen:
            seen.add(attribute)  # aliases can nest one container an exponential number of times
            pending += attribute.values() if isinstance(attribute, DictAttr) else attribute.elements
    return list(found)


def _unknown_functions(container: Op) -> Iterator[Op]:
    """The unknown ops outside all functions whose regions hold code rather than functions."""
    if isinstance(container, FunctionLike):
        return
    for op in _children(container):
        if op.regions and op.effects is None and not isinstance(op, FunctionLike):
            if isinstance(op, SymbolTableOp) or any(map(_defines_code, _children(op))):
                yield from _unknown_functions(op)
            else:
                yield op


def _children(op: Op) -> Iterator[Op]:
    return (child for region in op.regions for block in region.blocks for child in block)


def _defines_code(op: Op) -> bool:
    properties = op.attributes.get(UnregisteredOp.PROPERTIES)
    is_named = isinstance(properties, DictAttr) and "sym_name" in properties
    return bool(op.regions) and (is_named or "sym_name" in op.attributes)


def exits_of(body: Op) -> list[Op]:
    """The returns of a function, or the terminators of an unknown op that may be one."""
    if isinstance(body, FunctionLike):
        return body.returns()
    ends = (block.last for region in body.regions for block in region.blocks)
    return [op for op in ends if op is not None and not op.successors and ends_block(op)]


def ends_block(op: Op) -> bool:
    """Whether `op` is a terminator, or an unknown op that may be one."""
    parent = op.parent_op
    is_optional = parent is not None and parent.has_graph_regions
    may_be_terminator = isinstance(op, Terminator) or (
        isinstance(op, UnregisteredOp) and not op.results
    )
    return op.next is None and (may_be_terminator or not is_optional)
