from enum import Enum
from typing import Literal

import pytest

from conversion import OptionError, Pass, option
from conversion.passes.options import spell_options, split_options


class Order(Enum):
    TOP_DOWN = 1
    BOTTOM_UP = 2


class Tuned(Pass, name="tuned"):
    limit: int | None = option(default=None, help="")
    ratio: float = option(default=1.0, help="")
    dry_run: bool = option(default=False, help="")
    title: str = option(default="", help="")
    layout: Literal["dense", "strided"] = option(default="dense", help="")
    order: Order = option(default=Order.TOP_DOWN, help="")
    sizes: tuple[int, ...] = option(default=(), help="")
    names: tuple[str, ...] = option(default=(), help="")

    def run(self, root):
        raise AssertionError("these tests only read options")


def tuned(text):
    return Tuned.from_strings(split_options(text), "pass 'tuned'")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", {}),
        ("limit=-3 ratio=0.5", {"limit": -3, "ratio": 0.5}),
        ("dry-run", {"dry_run": True}),
        ("dry-run=0 title={two words}", {"title": "two words"}),
        ("layout=strided order=bottom-up", {"layout": "strided", "order": Order.BOTTOM_UP}),
        ("sizes=1,2,3", {"sizes": (1, 2, 3)}),
        ("sizes=1 limit=1 sizes={2, 3} limit=2", {"sizes": (1, 2, 3), "limit": 2}),
        ("names={a, {b,c}} names='d e',f", {"names": ("a", "b,c", "d e", "f")}),
        ("title={a{b} c}", {"title": "a{b} c"}),
    ],
)
def test_text_gives_what_python_gives(text, expected):
    assert tuned(text).field_values() == Tuned().field_values() | expected
    assert tuned(text).field_values() == Tuned(**expected).field_values()
    assert tuned(spell_options(tuned(text))).field_values() == tuned(text).field_values()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("limt=3", "did you mean 'limit'"),
        ("limit=x", "takes an integer, but got 'x'"),
        ("limit", "takes an integer, but got nothing"),
        ("layout=wide", "takes dense or strided"),
        ("dry-run=maybe", "takes true or false"),
    ],
)
def test_a_wrong_option_says_what_is_right(text, message):
    with pytest.raises(OptionError, match=message):
        tuned(text)


def test_a_pass_is_immutable():
    with pytest.raises(AttributeError, match="immutable"):
        Tuned().limit = 3


@pytest.mark.parametrize("choice", ["wide", None, False])
def test_a_wrong_choice_is_refused_from_python_too(choice):
    with pytest.raises(OptionError, match=f"takes dense or strided, but got {choice!r}"):
        Tuned(layout=choice)
