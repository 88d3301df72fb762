"""Which class reads an op of some name."""

from conversion.ir.core import Op
from conversion.ir.diagnostics import did_you_mean, nearest_names
from conversion.registry import REGISTRY

_IMPLIED_DIALECTS = ("builtin", "func")


class OpClasses(dict[str, type[Op] | None]):
    """Maps an op's name, as written, to its class in the newest release, or to None."""

    def __missing__(self, name: str) -> type[Op] | None:
        full = [name] if "." in name else [f"{dialect}.{name}" for dialect in _IMPLIED_DIALECTS]
        is_older = name == "func" or name.startswith("std.")
        self[name] = None if is_older else next(filter(None, map(REGISTRY.op, full)), None)
        return self[name]


def implied_prefix(kind: type[Op]) -> str:
    """What a bare name lacks in the regions of such an op; "" if that is as anywhere else."""
    dialect = kind.default_dialect
    return f"{dialect}." if dialect and dialect not in _IMPLIED_DIALECTS else ""


def older_forms(name: str, is_custom: bool) -> list[type[Op]]:
    """The classes that read `name` as older releases wrote it."""
    prefix, dot, _ = name.partition(".")
    if dot and not REGISTRY.may_have_spellings(prefix):
        return []  # without loading the tables
    return list(REGISTRY.spellings.older_forms(name, is_custom))


def explain_unknown(name: str, advice: str) -> tuple[str, str]:
    """The message and the help for a name that no class reads."""
    prefix, dot, _ = name.partition(".")
    message = f"unknown op '{name}'"
    if own := REGISTRY.dialect(prefix):
        dialects = [own]
    else:
        # `tensr.empty` is a typo, but `tosa.add` is not one for `shape.add`.
        names = nearest_names(prefix, REGISTRY.dialect_names()) if dot else REGISTRY.dialect_names()
        dialects = list(filter(None, map(REGISTRY.dialect, names)))
        message += f": no dialect '{prefix}' is loaded" if dot else ""
    nearest = did_you_mean(name, (op for dialect in dialects for op in dialect.ops))
    return message, f"{nearest} {advice}".lstrip()
