"""The scalar functions that the elementwise ops apply."""

# fmt: off
UNARY = [
    "exp", "log", "abs", "ceil", "floor", "negf", "reciprocal", "round", "sqrt", "rsqrt", "square",
    "tanh", "erf",
]
# fmt: on
BINARY = ["add", "sub", "mul", "div", "div_unsigned", "max", "min", "powf"]
ARITIES = dict.fromkeys(UNARY, 1) | dict.fromkeys(BINARY, 2) | {"select": 3}
"""The elementwise ops, each named after its scalar function."""

BINARY_FUNCTIONS = [
    *(name for name in BINARY if name not in ("max", "min")),
    *(f"{name}_{sign}" for name in ("max", "min") for sign in ("signed", "unsigned")),
]
FUNCTIONS = dict.fromkeys(UNARY, 1) | dict.fromkeys(BINARY_FUNCTIONS, 2) | {"select": 3}
"""The scalar functions as attributes name them, and how many operands each takes."""
