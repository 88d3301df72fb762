"""What the command tells of a module: its contents, and the hooks that it leaves open."""

from collections.abc import Iterator
from textwrap import fill

from conversion.ir.diagnostics import pluralize
from conversion.tblgen.python.classes import INFERENCE, SYNTAX, VERIFIER
from conversion.tblgen.python.module import DIRECTIVES, PREDICATES, Constant, Module
from conversion.tblgen.python.source import WIDTH


def summary(module: Module, constants: list[Constant]) -> Iterator[str]:
    """The lines of the summary, given the `used_constants`."""
    for dialect in module.dialects:
        counts = (pluralize(len(v), role[:-1]) for role, v in dialect.members.items())
        yield f"{ascii(dialect.name)[1:-1]}: {', '.join(counts)}"
    classes = [*module.parametric, *module.ops]

    def shared(kind: str) -> list[str]:
        return sorted(constant.name for constant in constants if constant.kind == kind)

    def own(hook: str) -> list[str]:
        return sorted(f"{each.name}.{hook}" for each in classes if hook in each.settings)

    hooks = {
        "Syntax in C++. Until it is filled in, such ops are generic and such types stay text": [
            *shared(DIRECTIVES),
            *own(SYNTAX),
        ],
        "Type inference in C++. Until it is filled in, such ops are generic": own(INFERENCE),
        "Predicates in C++. Until they are filled in, they hold": shared(PREDICATES),
        "Verifiers in C++. Until they are filled in, they check nothing": own(VERIFIER),
    }
    for title, names in hooks.items():
        if names:
            yield f"{title}:"
            yield fill(", ".join(names), WIDTH, initial_indent="  ", subsequent_indent="  ")
