from conversion.support.generics import Self as Self, TypeVar as TypeVar, mypyc_attr as mypyc_attr
from conversion.support.graphs import (
    UnionFind as UnionFind,
    connected as connected,
    fold_reachable as fold_reachable,
    post_order as post_order,
)
from conversion.support.lazy import (
    Memoizing as Memoizing,
    deferred as deferred,
    export_lazily as export_lazily,
    memoized as memoized,
)
from conversion.support.limits import MAX_RESULTS as MAX_RESULTS
from conversion.support.records import Record as Record
