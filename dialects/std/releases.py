"""The ops that the std dialect held, as today's classes."""

from conversion import Dialect
from conversion.releases import class_named
from dialects.releases import SPELLINGS

_ONLY_PARTLY = {"bufferization.materialize_in_destination", "vector.broadcast"}
"""Ops of which std had a special case, and which a conversion target must not count as std's."""

_NAMES = [
    today
    for today, forms in SPELLINGS.forms_of.items()
    if today not in _ONLY_PARTLY and any(form.name.startswith("std.") for form in forms)
]

STD = Dialect("std", ops=[class_named(name) for name in _NAMES])
