from conversion.support.generics import Self as Self, TypeVar as TypeVar
from conversion.support.graphs import (
    UnionFind as UnionFind,
    connected as connected,
    post_order as post_order,
)
from conversion.support.lazy import deferred as deferred, export_lazily as export_lazily
from conversion.support.limits import MAX_RESULTS as MAX_RESULTS
from conversion.support.records import Record as Record
