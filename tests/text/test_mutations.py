"""Damaged text gives a diagnostic, or a program that can be written and read again.

FUZZ_PROGRAMS sets how many texts are tried, and FUZZ_SEED which.
"""

import os
import random
import re
from contextlib import suppress

import pytest

from conversion import IRError, parse, to_text

PROGRAMS = int(os.environ.get("FUZZ_PROGRAMS", "1500"))
SEED = int(os.environ.get("FUZZ_SEED", "0"))
LONGEST_BODY = 6

TOKEN = re.compile(r'"[^"\n]*"|[%@^#!]?[A-Za-z_][\w.]*|%?\d+|->|\S')
NUMBER = re.compile(r"(?<![\w%])\d+")
TYPE = re.compile(r"\b(?:(?:tensor|memref|vector)<[^<>]*>|f32|i32|index)(?!\w)")
ENTRY = re.compile(r", (?:\w+ = )?(?:[%\w]+(?:<[^<>]*>)?|\[[^][]*\])")
FUNCTION = re.compile(r"^  (?:func|func\.func) [^\n]*\{\n.*?^  \}\n", re.M | re.S)
NUMBERS = ["0", "-1", "1", "7", "1.5", "0x", str(2**63 - 1), str(-(2**63)), "1" * 30]
TYPES = ["i1", "i0", "index", "f16", "none", "() -> ()", "tensor<*xf32>", "tensor<f32>"]
TYPES += ["tensor<0xi8>", "memref<*xi8>", "memref<f32>", "vector<f32>", "vector<[2]xi1>"]
AWKWARD = [*'(){}[]<>,:=?*-"\\%#^@!\n\0é', "unit", "[]", "{}", "{-#", *NUMBERS, *TYPES]


def read(text):
    return parse(text, allow_unregistered=True)


def short_programs(text):
    """The text, cut down so that a mutation is likely to meet each of its ops."""
    for function in FUNCTION.findall(text):
        head, *body, end = function.splitlines(keepends=True)
        yield function
        for start in range(len(body) - LONGEST_BODY):
            yield "".join([head, body[start], body[-1], end])
    if not FUNCTION.search(text):
        yield from filter(None, (text, *text.splitlines()))


@pytest.fixture(scope="module")
def seeds(samples):
    found = []
    for text in (re.sub(r"(?m)^ *//.*\n", "", text) for each in samples.values() for text in each):
        for program in short_programs(text):
            with suppress(IRError):  # a line may need those that were cut
                generic = to_text(read(program), generic=True, local_scope=True)
                found += [program, generic] * (1 + program.count("\n") // LONGEST_BODY)
    return found


def edits(text, seeds, rng):
    """Yields ways to damage the text: where each starts and ends, and what it puts there."""
    yield rng.randrange(len(text) + 1), len(text), ""
    if tokens := list(TOKEN.finditer(text)):
        start, end = rng.choice(tokens).span()
        foreign = rng.choice(TOKEN.findall(rng.choice(seeds)))
        for new in "", rng.choice(AWKWARD), rng.choice(tokens)[0], foreign:
            yield start, end, new
        yield start, start, rng.choice(AWKWARD)
        yield start, rng.choice(tokens).end(), ""
        line = text.rfind("\n", 0, start) + 1
        yield line, text.find("\n", end) + 1, ""
        yield line, line, rng.choice(text.splitlines(keepends=True))
    # These get past the parser more often, and so reach the verifier.
    for pattern, choices in (NUMBER, NUMBERS), (TYPE, TYPES), (ENTRY, [""]):
        if found := list(pattern.finditer(text)):
            yield *rng.choice(found).span(), rng.choice(choices)
    if types := TYPE.findall(text):
        yield 0, len(text), text.replace(rng.choice(types), rng.choice(TYPES))


def is_accepted(text):
    try:
        module = read(text)
    except IRError as error:
        assert error.diagnostic.origin.position is not None, error
        return False
    for options in {}, {"generic": True}, {"syntax": 22}:
        try:
            printed = to_text(module, **options)
        except IRError as error:
            assert "cannot be written for LLVM" in str(error)
        else:
            release = options.get("syntax", module.file.release)
            assert to_text(read(printed), **options | {"syntax": release}) == printed
    return True


def test_damaged_text_gives_only_diagnostics(seeds):
    accepted = 0
    for number in range(PROGRAMS):
        rng = random.Random(f"{SEED} {number}")
        text = rng.choice(seeds)
        for _ in range(rng.choice([1, 1, 1, 2, 3])):
            start, end, new = rng.choice(list(edits(text, seeds, rng)))
            text = text[:start] + new + text[end:]
        try:
            accepted += is_accepted(text)
        except Exception as error:
            raise AssertionError(f"program {number} of seed {SEED}:\n{text}") from error
    assert 0 < accepted < PROGRAMS / 2, "the mutations should break most programs, but not all"
