"""The ways to bufferize a program. Each is a list of invocations, and each of those has flags."""

from random import Random

DIALECTS = ["affine", "arith", "bufferization", "func", "linalg", "scf", "tensor", "vector"]
FREE = "--buffer-deallocation-pipeline"

ONE_SHOT_OPTIONS = [
    *[""] * 4,
    "function-boundary-type-conversion=identity-layout-map",
    "function-boundary-type-conversion=fully-dynamic-layout-map",
    "unknown-type-conversion=identity-layout-map",
    "copy-before-write",
]
ON_TENSORS = [
    "--cse",
    "--canonicalize",
    "--eliminate-empty-tensors",
    "--empty-tensor-to-alloc-tensor",
]
ON_BUFFERS = [
    "--buffer-hoisting",
    "--buffer-loop-hoisting",
    "--buffer-results-to-out-params",
    "--buffer-results-to-out-params=hoist-static-allocs",
    "--canonicalize",
    "--convert-bufferization-to-memref",
    "--cse",
    "--drop-equivalent-buffer-results",
    "--expand-realloc",
    "--optimize-allocation-liveness",
    "--pack-buffers",
    "--promote-buffers-to-stack",
]


def _one_shot(*options):
    given = " ".join(["bufferize-function-boundaries", "allow-unknown-ops", *options])
    return f"--one-shot-bufferize={given.strip()}"


def _dialect_passes(text, random):
    flags = [f"--{name}-bufferize" for name in DIALECTS if f"{name}." in text]
    random.shuffle(flags)
    return flags + ["--finalizing-bufferize"] * ('"fuzz.' not in text)


def default(text, random):
    return [["--bufferize"]]


def one_shot(text, random):
    return [[_one_shot(random.choice(ONE_SHOT_OPTIONS)), FREE]]


def perturbed(text, random):
    return [[_one_shot(f"analysis-fuzzer-seed={random.randint(1, 999)}"), FREE]]


def composed(text, random):
    return [[*_dialect_passes(text, random), FREE]]


def separate(text, random):
    return [[flag] for flag in [*_dialect_passes(text, random), FREE]]


def comprehensive(text, random):
    return [["--linalg-comprehensive-module-bufferize=allow-return-memref allow-unknown-ops"]]


def optimized(text, random):
    """Other passes before and after the conversion, and after the frees are in."""
    first, second, third = random.choice(ON_TENSORS), *random.sample(ON_BUFFERS, 2)
    conversion = random.choice([[_one_shot(), second, FREE]] * 2 + [["--bufferize"]])
    return [[first, *conversion, third]]


PIPELINES = {
    each.__name__: each
    for each in [default, one_shot, perturbed, composed, separate, comprehensive, optimized]
}


def invocations(name, text, seed):
    return PIPELINES[name](text, Random(f"{name} {seed}"))


def in_turn(seed):
    """The names of the default pipeline and one other, so that a long run stays quick."""
    first, *others = PIPELINES
    return [first, others[seed % len(others)]]
