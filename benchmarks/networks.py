"""Networks as an exporter writes them: one `empty` and one zero tensor shared by all layers."""

from array import array
from collections.abc import Callable, Sequence
from functools import reduce
from itertools import count
from math import prod
from typing import NamedTuple

Shape = tuple[int | None, ...]
"""None is the batch size, which is then known only at run time."""

_LOOPS = "abcd"


class Tensor(NamedTuple):
    """A value of the program."""

    name: str
    shape: Shape

    @property
    def type(self) -> str:
        return f"tensor<{'x'.join(str(size or '?') for size in self.shape)}xf32>"


def _typed(tensors: Sequence[Tensor]) -> str:
    return f"{', '.join(t.name for t in tensors)} : {', '.join(t.type for t in tensors)}"


class Network:
    """Writes the body of `@forward`, a layer at a time."""

    def __init__(self) -> None:
        self.lines = ["%zero = arith.constant 0.0 : f32"]
        self.arguments: list[Tensor] = []
        self._numbers = count()
        self._shared: dict[tuple[str, Shape], Tensor] = {}

    def function(self, *results: Tensor) -> str:
        """All of `@forward`. It may not write its arguments, which upstream needs to be told."""
        read_only = "{bufferization.writable = false}"
        arguments = ", ".join(f"{a.name}: {a.type} {read_only}" for a in self.arguments)
        header = f"func.func @forward({arguments}) -> ({', '.join(r.type for r in results)}) {{"
        return "\n".join([header, *self.lines, f"return {_typed(results)}", "}\n"])

    def argument(self, *shape: int | None) -> Tensor:
        """One more argument. Only one may have the batch size."""
        self.arguments.append(tensor := Tensor(f"%in{len(self.arguments)}", shape))
        if None in shape:
            self.lines.append(f"%axis = arith.constant {shape.index(None)} : index")
            self.lines.append(f"%batch = tensor.dim {tensor.name}, %axis : {tensor.type}")
        return tensor

    def new(self, shape: Shape, text: Callable[[str], str]) -> Tensor:
        """Any op. `text` makes what follows the `=` from the result's type."""
        tensor = Tensor(f"%v{next(self._numbers)}", shape)
        self.lines.append(f"{tensor.name} = {text(tensor.type)}")
        return tensor

    def weights(self, shape: tuple[int, ...], scale: float) -> Tensor:
        """A constant whose elements vary around 0."""
        total = prod(shape)
        values = array("f", (scale * ((7 * i) % 11 - 5) / 5 for i in range(total)))
        return self.new(
            shape, lambda t: f'arith.constant dense<"0x{values.tobytes().hex()}"> : {t}'
        )

    def empty(self, shape: Shape) -> Tensor:
        """The shared empty tensor of a shape."""
        if ("empty", shape) not in self._shared:
            sizes = "%batch" * (None in shape)
            self._shared["empty", shape] = self.new(shape, lambda t: f"tensor.empty({sizes}) : {t}")
        return self._shared["empty", shape]

    def zeros(self, shape: Shape) -> Tensor:
        """The shared zero tensor of a shape."""
        if ("zeros", shape) not in self._shared:
            outs = _typed([self.empty(shape)])
            fill = self.new(shape, lambda t: f"linalg.fill ins(%zero : f32) outs({outs}) -> {t}")
            self._shared["zeros", shape] = fill
        return self._shared["zeros", shape]

    def named(self, op: str, inputs: Sequence[Tensor], shape: Shape) -> Tensor:
        """A named op that sums into zeros."""
        operands = f"ins({_typed(inputs)}) outs({_typed([self.zeros(shape)])})"
        return self.new(shape, lambda t: f"linalg.{op} {operands} -> {t}")

    def generic(self, loops: str, body: str, inputs: Sequence[Tensor], shape: Shape) -> Tensor:
        """`loops` is as in einsum. `body` makes `%r` of `%a`, `%b` and so on, and the output."""
        *_, written = indexings = loops.replace("->", ",").split(",")
        dims = sorted(set("".join(indexings)))
        maps = ", ".join(f"affine_map<({', '.join(dims)}) -> ({', '.join(i)})>" for i in indexings)
        kinds = ", ".join('"parallel"' if d in written else '"reduction"' for d in dims)
        out = self.empty(shape) if len(written) == len(dims) else self.zeros(shape)
        arguments = ", ".join(f"%{letter}: f32" for letter in _LOOPS[: len(indexings)])
        ending = f"{body} : f32\nlinalg.yield %r : f32" if body else "linalg.yield %a : f32"
        text = (
            f"linalg.generic {{indexing_maps = [{maps}], iterator_types = [{kinds}]}}"
            f" ins({_typed(inputs)}) outs({_typed([out])}) {{\n^bb0({arguments}):\n"
            f"{ending}\n}}"
        )
        return self.new(shape, lambda t: f"{text} -> {t}")

    def copy(self, loops: str, x: Tensor, shape: Shape) -> Tensor:
        """A transpose or a broadcast."""
        return self.generic(loops, "", [x], shape)

    def each(self, body: str, *inputs: Tensor) -> Tensor:
        """An elementwise op."""
        loops = _LOOPS[: len(inputs[0].shape)]
        return self.generic(
            f"{','.join([loops] * len(inputs))}->{loops}", body, inputs, inputs[0].shape
        )

    def padded(self, x: Tensor) -> Tensor:
        """Images with a border of one zero."""
        shape = (*x.shape[:2], *((size or 0) + 2 for size in x.shape[2:]))
        body = "^bb0(%a: index, %b: index, %c: index, %d: index):\ntensor.yield %zero : f32"
        text = f"tensor.pad {x.name} low[0, 0, 1, 1] high[0, 0, 1, 1] {{\n{body}\n}}"
        return self.new(shape, lambda t: f"{text} : {x.type} to {t}")


RELU, ADD = "%r = arith.maximumf %a, %zero", "%r = arith.addf %a, %b"
_ONES = "dense<1> : vector<2xi64>"
_CONVOLUTION = f"conv_2d_nchw_fchw {{dilations = {_ONES}, strides = {_ONES}}}"


def residual_convolutions(net: Network, x: Tensor) -> Tensor:
    """A block of a ResNet."""
    y, channels = x, x.shape[1] or 0
    for is_last in False, True:
        kernel = net.weights((channels, channels, 3, 3), 0.1)
        y = net.named(_CONVOLUTION, [net.padded(y), kernel], x.shape)
        y = net.generic("abcd,b->abcd", ADD, [y, net.weights((channels,), 0.5)], x.shape)
        y = net.each(RELU, net.each(ADD, y, x) if is_last else y)
    return y


def attention(net: Network, x: Tensor) -> Tensor:
    """A block of a transformer, whose weights are transposed and broadcast at run time."""
    batch, length, width = x.shape

    def linear(x: Tensor, features: int | None) -> Tensor:
        given, wanted = x.shape[2] or 0, features or 0
        stored = net.weights((wanted, given), 1 / given)
        turned = transposed(stored)
        repeated = net.copy("bc->abc", turned, (batch, given, wanted))
        return net.named("batch_matmul", [x, repeated], (batch, length, wanted))

    def transposed(x: Tensor) -> Tensor:
        loops = _LOOPS[: len(x.shape)]
        turned = f"{loops[:-2]}{loops[-1]}{loops[-2]}"
        return net.copy(f"{turned}->{loops}", x, (*x.shape[:-2], x.shape[-1], x.shape[-2]))

    queries, keys, values = (linear(x, width) for _ in range(3))
    scores = net.named("batch_matmul", [queries, transposed(keys)], (batch, length, length))
    scores = net.each("%r = math.exp %a", scores)
    sums = net.generic("abc->ab", ADD, [scores], (batch, length))
    scores = net.generic("abc,ab->abc", "%r = arith.divf %a, %b", [scores, sums], scores.shape)
    x = net.each(ADD, x, linear(net.named("batch_matmul", [scores, values], x.shape), width))
    return net.each(ADD, x, linear(net.each(RELU, linear(x, 4 * (width or 0))), width))


class Model(NamedTuple):
    """A kind of block, and the size of its input."""

    block: Callable[[Network, Tensor], Tensor]
    shape: tuple[int, ...]
    blocks: int = 4

    def program(self, is_dynamic: bool) -> str:
        """The text of `@forward`."""
        net = Network()
        x = net.argument(None if is_dynamic else self.shape[0], *self.shape[1:])
        return net.function(reduce(lambda y, _: self.block(net, y), range(self.blocks), x))


MODELS = {
    "convolutions": Model(residual_convolutions, (4, 8, 64, 64)),
    "attention": Model(attention, (4, 192, 32)),
}
