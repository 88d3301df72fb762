"""Times the conversion driver on ever longer programs: `python -m benchmarks.driver`.

It reports CPU time per op, the least of three runs, without parsing or verifying. It fails if an
op of the longest program takes more than twice as long as one of the shortest.
"""

import gc
import sys
from collections.abc import Callable
from random import Random
from time import process_time

import conversion as c
from dialects import cf, complex, index, scf

SIZES = (10_000, 30_000, 100_000)
RUNS = 3
MOST_GROWTH = 2


def chain(size: int, step: str, type_: str, end: str = "") -> c.ModuleOp:
    """A function in which each of `size` ops uses the one before it."""
    steps = "\n".join(f"%v{i + 1} = {step} %v{i}, %v0 : {type_}" for i in range(size))
    body = f"{steps}\n{end}\nreturn %v{size} : {type_}"
    return c.parse(f"func.func @f(%v0: {type_}) -> {type_} {{\n{body}\n}}")


def seconds(step: c.Pass, module: c.ModuleOp, fails: bool = False) -> float:
    """How long the pass takes."""
    gc.collect()
    start = process_time()
    try:
        step.run(module)
    except c.ConversionError:
        if not fails:
            raise
    else:
        assert not fails, "the conversion was meant to be undone"
    return process_time() - start


def one_to_one(size: int) -> float:
    return seconds(index.ConvertIndexToInteger(), chain(size, "arith.addi", "index"))


def one_to_two(size: int) -> float:
    return seconds(complex.ConvertComplexToPairs(), chain(size, "complex.add", "complex<f32>"))


def undone(size: int) -> float:
    module = chain(size, "arith.addi", "index", end="%too_large = arith.constant 1000 : index")
    return seconds(index.ConvertIndexToInteger(bits=8), module, fails=True)


@c.rewrite_pattern
def lower_if(op: scf.IfOp, rewriter: c.Rewriter) -> None:
    before, then = op.block, op.then_region.entry
    after = rewriter.split_block(op)
    assert after.parent is not None
    rewriter.at(then.terminator).replace_op(then.terminator, cf.BranchOp(after))
    rewriter.inline_region(op.then_region, after.parent, after)
    rewriter.at_end(before).insert(cf.CondBranchOp(op.condition, then, [], after, []))
    rewriter.erase_op(op)


class LowerIfs(c.Pass):
    def run(self, root: c.Op) -> None:
        target = c.ConversionTarget()
        target.add_illegal_op(scf.IfOp)
        target.add_legal_dialect("cf")
        c.apply_partial_conversion(root, target, c.RewritePatternSet(lower_if))


CONDITION = "scf.if %c { vector.print %c : i1 }\n"
"""Three ops, with the implicit yield."""


def ladder(steps: int, body: str, type_: str) -> c.ModuleOp:
    """A function of blocks that each hold `body`. They run in another order than they stand in."""
    blocks = [
        f"^b{i}(%v{i}: {type_}):\n{body}cf.br ^b{i + 1}(%v{i} : {type_})" for i in range(steps)
    ]
    Random(0).shuffle(blocks)
    lines = [f"cf.br ^b0(%v : {type_})", *blocks, f"^b{steps}(%end: {type_}):\nreturn"]
    return c.parse(f"func.func @f(%c: i1, %v: {type_}) {{\n" + "\n".join(lines) + "\n}")


def split_one_block(size: int) -> float:
    module = c.parse(f"func.func @f(%c: i1) {{\n{CONDITION * (size // 3)}return }}")
    return seconds(LowerIfs(), module)


def split_many_blocks(size: int) -> float:
    return seconds(LowerIfs(), ladder(size // 4, CONDITION, "i1"))


def retype_many_blocks(size: int) -> float:
    return seconds(complex.ConvertComplexToPairs(), ladder(size, "", "complex<f32>"))


CASES: dict[str, Callable[[int], float]] = {
    "1:1": one_to_one,
    "1:2": one_to_two,
    "1:1, undone": undone,
    "split 1 block": split_one_block,
    "split blocks": split_many_blocks,
    "retype blocks": retype_many_blocks,
}


def main() -> int:
    """Prints the table, and returns the exit status."""
    print(f"{'µs per op':<14}", *(f"{size:>8,}" for size in SIZES), "  growth")
    growths = []
    for name, case in CASES.items():
        times = [min(case(size) for _ in range(RUNS)) / size * 1e6 for size in SIZES]
        growths.append(times[-1] / times[0])
        print(f"{name:<14}", *(f"{time:8.1f}" for time in times), f"{growths[-1]:7.2f}x")
    return int(max(growths) > MOST_GROWTH)


if __name__ == "__main__":
    sys.exit(main())
