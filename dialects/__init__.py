"""The built-in dialects and passes. They register as any plugin does, and load when first named."""

from conversion.registry import Lazy, Plugin

_DIALECTS = (
    "affine arith bufferization cf complex func index linalg math memref scf shape tensor ub vector"
)

_PASSES = {
    "canonicalize": "conversion.passes.cleanup:Canonicalize",
    "cse": "conversion.passes.cleanup:CSE",
    "reconcile-unrealized-casts": "conversion.passes.cleanup:ReconcileUnrealizedCasts",
}

PLUGIN = Plugin(
    dialects=[Lazy(name, f"dialects.{name}.ops:{name.upper()}") for name in _DIALECTS.split()],
    passes=[Lazy(name, path) for name, path in _PASSES.items()],
)
