"""Rules that a later release added, and that sound programs of an earlier one may break."""

from collections.abc import Callable
from typing import Generic, TypeVar

from conversion import Op, predates

_Op = TypeVar("_Op", bound=Op, contravariant=True)


class LaterRule(Generic[_Op]):
    """A rule that holds from the release `since` on.

    The table of spellings takes a text that breaks it for one of the release before.
    """

    def __init__(self, since: int, problem: str, is_broken: Callable[[_Op], object]) -> None:
        self.since, self.problem, self.is_broken = since, problem, is_broken

    def check(self, op: _Op) -> None:
        """Raises an error if `op` breaks the rule and its text is not older."""
        if self.is_broken(op) and not predates(op, self.since):
            raise op.error(self.problem)
