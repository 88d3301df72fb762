"""The ways to bufferize a program. Each is a list of invocations, and each of those has flags.

To fuzz a new option, add it to `OPTIONS`. To fuzz a new pass, add it to each stage that suits it.
"""

from random import Random

OPTIONS = {
    "bufferize": [
        *[""] * 4,
        *["prefer=memory"] * 2,
        "workspace=global",
        "workspace=argument",
        "copy-op=linalg.copy alignment=16",
    ],
    "one-shot-bufferize": [
        *[""] * 4,
        "function-boundary-type-conversion=identity-layout-map",
        "function-boundary-type-conversion=fully-dynamic-layout-map",
        "unknown-type-conversion=identity-layout-map",
        "copy-before-write",
    ],
    "buffer-deallocation-pipeline": ["", "", "private-function-dynamic-ownership"],
    "buffer-results-to-out-params": ["", "hoist-static-allocs", "hoist-dynamic-allocs"],
    "pack-buffers": ["", "alignment=4"],
}
"""For each pass, the sets of options of which a pipeline gives it one."""

ANYWHERE = [
    *["canonicalize", "cse"] * 2,
    "convert-complex-to-pairs",
    "convert-index-to-integer",
    "inline",
    "reconcile-unrealized-casts",
    "symbol-dce",
]
ON_TENSORS = [
    *ANYWHERE,
    *["eliminate-empty-tensors", "empty-tensor-to-alloc-tensor"] * 2,
    "convert-elementwise-to-linalg",
    "fold-constant-relayouts",
    "convert-tensor-to-linalg",
    *(f"{name}-bufferize" for name in ("async", "gpu", "ml-program", "shape")),
    "std-bufferize",
    "tensor-constant-bufferize",
]
ON_BUFFERS = [
    *ANYWHERE,
    "buffer-deallocation-simplification",
    "buffer-hoisting",
    "buffer-loop-hoisting",
    "buffer-results-to-out-params",
    "bufferization-lower-deallocations",
    "convert-bufferization-to-memref",
    "drop-equivalent-buffer-results",
    "expand-realloc",
    "optimize-allocation-liveness",
    "pack-buffers",
    "promote-buffers-to-stack",
]
LOWERING = [
    "arith-expand",
    "convert-linalg-to-loops",
    "convert-scf-to-cf",
    "convert-vector-to-scf",
    "expand-memref-copy",
    "expand-strided-metadata",
    "lower-affine",
    "lower-vector",
    "lower-vector-mask",
    "lower-vector-multi-reduction",
    "scf-forall-to-for",
]
FREEING = [
    "buffer-deallocation-pipeline",
    "buffer-deallocation",
    "ownership-based-buffer-deallocation",
]
DIALECTS = ["affine", "arith", "bufferization", "func", "linalg", "scf", "tensor", "vector"]


def _flag(name, random, *required):
    options = " ".join([*required, random.choice(OPTIONS.get(name, [""]))]).strip()
    return f"--{name}={options}" if options else f"--{name}"


def _one_shot(random, *options):
    required = ["bufferize-function-boundaries", "allow-unknown-ops", *options]
    return _flag("one-shot-bufferize", random, *required)


def _free(random):
    return _flag(random.choice(FREEING), random)


def _dialect_passes(text, random):
    flags = [_flag(f"{name}-bufferize", random) for name in DIALECTS if f"{name}." in text]
    random.shuffle(flags)
    return flags


def default(text, random):
    return [[_flag("bufferize", random)]]


def one_shot(text, random):
    return [[_one_shot(random), _free(random)]]


def perturbed(text, random):
    return [[_one_shot(random, f"analysis-fuzzer-seed={random.randint(1, 999)}"), _free(random)]]


def composed(text, random):
    finalizing = ["--finalizing-bufferize"] * ('"fuzz.' not in text)
    return [[*_dialect_passes(text, random), *finalizing, _free(random)]]


def separate(text, random):
    return [[flag] for flag in composed(text, random)[0]]


def partial(text, random):
    """Some dialects stay on tensors, for another tool to convert."""
    if "to_tensor" in text:  # the program's own may rely on a copy, and no pass need touch it
        return composed(text, random)
    flags = _dialect_passes(text, random)
    some = flags[: random.randint(1, len(flags))]
    # While a function returns a tensor, it is open who is to free the buffer behind that.
    return [some + [_free(random)] * ("--func-bufferize" in some)]


def comprehensive(text, random):
    required = ["allow-return-memref", "allow-unknown-ops"]
    return [[_flag("linalg-comprehensive-module-bufferize", random, *required)]]


def optimized(text, random):
    """Other passes before and after the conversion, and after the frees are in."""
    names = [random.choice(ON_TENSORS), *random.sample(ON_BUFFERS, 2)]
    first, second, third = (_flag(name, random) for name in names)
    in_parts = [_one_shot(random), second, _free(random)]
    bufferization = random.choice([in_parts, in_parts, *default(text, random)])
    return [[first, *bufferization, third, _flag(random.choice(LOWERING), random)]]


def repeated(text, random):
    """Each pass runs again on the text that it printed."""
    (flags,) = random.choice([default, optimized, optimized, composed, comprehensive])(text, random)
    return [[flag] for flag in flags for _ in range(2)]


_QUICK = [one_shot, perturbed, composed, partial, comprehensive, optimized]
_SLOW = [separate, repeated]  # they print and read the program after each pass
_TURNS = [*_QUICK, *_SLOW, *_QUICK, optimized]
PIPELINES = {each.__name__: each for each in [default, *_QUICK, *_SLOW]}


def invocations(name, text, seed):
    return PIPELINES[name](text, Random(f"{name} {seed}"))


def in_turn(seed):
    """The names of the default pipeline and one other, so that a long run stays quick."""
    return [default.__name__, _TURNS[seed % len(_TURNS)].__name__]
