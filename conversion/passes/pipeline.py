"""Reading pipelines in mlir-opt's `--pass-pipeline` syntax."""

from functools import cache
from typing import TYPE_CHECKING

from lark import Lark, Token, Tree, UnexpectedInput

from conversion.ir.origins import Origin, Source
from conversion.passes.base import Pass
from conversion.passes.manager import PassManager, make_pass
from conversion.passes.options import OptionError
from conversion.support.limits import MAX_NESTING

if TYPE_CHECKING:
    from conversion.interop.tool import ExternalTool


@cache
def _grammar() -> Lark:
    return Lark.open("pipeline.lark", rel_to=__file__, start="steps", parser="lalr")


def parse_steps(text: str, tool: "ExternalTool | None") -> list[Pass | PassManager]:
    """The passes and nested pipelines that `text` lists."""
    try:
        return _steps(_grammar().parse(text), text, tool, 0)
    except UnexpectedInput as error:
        is_cut_short = getattr(getattr(error, "token", None), "type", "") == "$END"
        offset = len(text) if is_cut_short else error.pos_in_stream or 0
        raise OptionError(
            "the pipeline ends too early" if is_cut_short else "unexpected text in the pipeline",
            Origin(Source(text, "<pipeline>"), offset),
            help="a pipeline looks like builtin.module(func.func(cse),my-pass{a=1 b})",
        ) from None


def _steps(
    tree: Tree[Token], text: str, tool: "ExternalTool | None", depth: int
) -> list[Pass | PassManager]:
    if depth > MAX_NESTING:
        raise OptionError(f"the pipeline nests deeper than the limit of {MAX_NESTING} levels")
    steps: list[Pass | PassManager] = []
    for step in tree.children:
        if isinstance(step, Tree):
            name, rest = step.children
            if isinstance(rest, Tree) and rest.data == "steps":
                inner = _steps(rest, text, tool, depth + 1)
                steps.append(PassManager(*inner, anchor=str(name), tool=tool))
            else:
                steps.append(make_pass(str(name), _between_braces(rest, text), tool=tool))
    return steps


def _between_braces(options: Tree[Token] | Token | None, text: str) -> str:
    if not isinstance(options, Tree):
        return ""
    opening, *_, closing = options.children
    assert isinstance(opening, Token) and isinstance(closing, Token)
    return text[opening.end_pos : closing.start_pos]
