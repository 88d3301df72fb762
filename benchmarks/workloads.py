"""The programs whose generated code is measured, and the schedules that are applied to them."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from benchmarks.networks import ADD, MODELS, RELU, Network, Tensor

_HANDLE = "!transform.any_op"

INTERCHANGED = f"""
  %generic = transform.structured.generalize %op : ({_HANDLE}) -> {_HANDLE}
  transform.structured.interchange %generic iterator_interchange = [0, 2, 1]
    : ({_HANDLE}) -> {_HANDLE}"""

TILED = f"""
  %tile, %loops:3 = transform.structured.tile_using_for %op tile_sizes [40, 128, 96]
    : ({_HANDLE}) -> ({", ".join([_HANDLE] * 4)})
  {INTERCHANGED.replace("%op", "%tile")}"""

VECTORIZED = f"""
  %tile, %loops:3 = transform.structured.tile_using_for %op tile_sizes [3, 32, 1]
    : ({_HANDLE}) -> ({", ".join([_HANDLE] * 4)})
  transform.structured.vectorize %tile : {_HANDLE}"""

PACKED = f"""
  transform.structured.pack %op packed_sizes = [6, 64, 0] : ({_HANDLE}) -> {_HANDLE}"""


def _script(schedule: str) -> str:
    """Applies a schedule to each matmul, and then lowers what the back end does not know."""

    def for_each(name: str, type_: str, body: str) -> str:
        found = "%" + name.partition(".")[2]
        return f"""
        {found} = transform.structured.match ops{{["{name}"]}} in %root : ({_HANDLE}) -> {type_}
        transform.foreach {found} : {type_} {{
        ^bb0(%op: {type_}):
          {body}
        }}"""

    def handles(*names: str) -> str:
        return ", ".join(f'!transform.op<"{name}">' for name in names)

    pack, unpack = handles("linalg.pack"), handles("linalg.unpack")
    packing = handles("tensor.pad", "tensor.expand_shape", "linalg.transpose")
    unpacking = handles("tensor.empty", "linalg.transpose")
    unpacking += ", " + handles("tensor.collapse_shape", "tensor.extract_slice")
    clean_up = f"""transform.apply_patterns to %op {{
        transform.apply_patterns.vector.reduction_to_contract
        transform.apply_patterns.vector.transfer_permutation_patterns
        transform.apply_patterns.canonicalization
      }} : {_HANDLE}"""
    lower = "transform.structured.lower_{} %op : ({}) -> ({})".format
    steps = [
        for_each("linalg.matmul", _HANDLE, schedule),
        for_each("linalg.pack", pack, lower("pack", pack, packing)),
        for_each("linalg.unpack", unpack, lower("unpack", unpack, unpacking)),
        for_each("func.func", _HANDLE, clean_up),
    ]
    return f"""module attributes {{transform.with_named_sequence}} {{
      transform.named_sequence @__transform_main(%root: {_HANDLE} {{transform.readonly}}) {{
        {"".join(steps)}
        transform.yield
      }}
    }}"""


def _product(net: Network, a: Tensor, b: Tensor) -> Tensor:
    return net.named("matmul", [a, b], (a.shape[0], b.shape[1]))


def _transposed(net: Network, x: Tensor) -> Tensor:
    return net.copy("ba->ab", x, x.shape[::-1])


def perceptron() -> str:
    """Linear layers whose weights are arguments, stored as PyTorch stores them."""
    net = Network()
    x = net.argument(96, 256)
    for features in 512, 512, 512, 256:
        y = _product(net, x, _transposed(net, net.argument(features, x.shape[1])))
        x = net.each(RELU, net.generic("ab,b->ab", ADD, [y, net.argument(features)], y.shape))
    return net.function(x)


def training_step() -> str:
    """A forward pass, a backward pass, and then an update with momentum of every weight."""
    net = Network()
    activations, target = [net.argument(96, 256)], net.argument(96, 256)
    weights, momenta = ([net.argument(256, 256) for _ in range(6)] for _ in range(2))
    for weight in weights:
        activations.append(net.each(RELU, _product(net, activations[-1], weight)))
    error, gradients = net.each("%r = arith.subf %a, %b", activations[-1], target), []
    where_active = "%p = arith.cmpf ogt, %b, %zero : f32\n%r = arith.select %p, %a, %zero"
    for layer in reversed(range(len(weights))):
        error = net.each(where_active, error, activations[layer + 1])
        gradients.insert(0, _product(net, _transposed(net, activations[layer]), error))
        error = _product(net, error, _transposed(net, weights[layer])) if layer else error
    net.lines += ["%decay = arith.constant 0.9 : f32", "%rate = arith.constant -0.01 : f32"]
    scaled_sum = "%s = arith.mulf %b, {} : f32\n%r = arith.addf %a, %s".format
    momenta = [
        net.each(scaled_sum("%decay"), *pair) for pair in zip(gradients, momenta, strict=True)
    ]
    weights = [net.each(scaled_sum("%rate"), *pair) for pair in zip(weights, momenta, strict=True)]
    return net.function(*weights, *momenta)


def decode_loop() -> str:
    """Tokens one at a time: each adds a row to two caches, and attends to all rows."""
    net = Network()
    tokens, width = 64, 256
    to_query, to_key, to_value = (net.argument(width, width) for _ in range(3))
    initial = [net.argument(1, width), net.argument(tokens, width), net.argument(tokens, width)]
    x, keys, values = carried = [Tensor(f"%old{i}", t.shape) for i, t in enumerate(initial)]
    bindings = ", ".join(f"{a.name} = {b.name}" for a, b in zip(carried, initial, strict=True))
    types = ", ".join(tensor.type for tensor in carried)
    net.lines += [f"%c{n} = arith.constant {n} : index" for n in (0, 1, tokens)]
    net.lines.append(f"%last:3 = scf.for %i = %c0 to %c{tokens} step %c1 iter_args({bindings})")
    net.lines.append(f"-> ({types}) {{")

    def appended(cache: Tensor, row: Tensor) -> Tensor:
        window = f"{row.name} into {cache.name}[%i, 0] [1, {width}] [1, 1] : {row.type}"
        return net.new(cache.shape, lambda type_: f"tensor.insert_slice {window} into {type_}")

    keys = appended(keys, _product(net, x, to_key))
    values = appended(values, _product(net, x, to_value))
    query = _product(net, x, to_query)
    scores = net.each("%r = math.exp %a", _product(net, query, _transposed(net, keys)))
    total = net.generic("ab->a", ADD, [scores], (1,))
    scores = net.generic("ab,a->ab", "%r = arith.divf %a, %b", [scores, total], scores.shape)
    x = _product(net, scores, values)
    net.lines.append(f"scf.yield {x.name}, {keys.name}, {values.name} : {types}\n}}")
    return net.function(*(Tensor(f"%last#{i}", t.shape) for i, t in enumerate(carried)))


class Workload(NamedTuple):
    """A program on tensors."""

    write: Callable[[], str]
    schedule: str = ""
    """What is done to each matmul before bufferizing, in the transform dialect."""
    batch: int = 0
    """The size of each dynamic dimension."""

    @property
    def script(self) -> str:
        return _script(self.schedule)


WORKLOADS = {
    **{
        f"{name}, {batch}": Workload(partial(model.program, batch == "dynamic"), "", model.shape[0])
        for name, model in MODELS.items()
        for batch in ("static", "dynamic")
    },
    "perceptron": Workload(perceptron),
    "perceptron, interchanged": Workload(perceptron, INTERCHANGED),
    "perceptron, tiled": Workload(perceptron, TILED),
    "perceptron, packed": Workload(perceptron, PACKED),
    "perceptron, vectorized": Workload(perceptron, VECTORIZED),
    "training step": Workload(training_step, INTERCHANGED),
    "decode loop": Workload(decode_loop, INTERCHANGED),
}
