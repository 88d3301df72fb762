"""Tables of ops and their known results, and two ways to run them: here, and with mlir-runner.

A table is MLIR text, and its public functions are run. `// => VALUES` on an op's first line gives
its results, or what it leaves in its last memref operand, or what it prints. There `?` is an
undefined element, `*` is anything, and a complex number is a pair. A function that MLIR cannot
compile correctly has the attribute `not_lowered`.

These names need no definition:

    %c3                 the index 3
    %i8.-7, %f32.nan    a number of that type
    %e.3                the third value of the element type `!e`, which is expected as `3`
    %t.2x3, %m.2x3      a tensor and a memref of the first six such values
"""

import re
import subprocess
from math import prod
from pathlib import Path

import numpy as np

import conversion as c
from conversion.interpret import Interpreter, meaning, number_text
from conversion.ir.origins import Source
from dialects import func

ELEMENTS = {
    "i16": lambda n: n,
    "complex<f64>": lambda n: [float(n), n + 0.5],
    "vector<2x4xi16>": lambda n: (n + 100 * np.arange(8).reshape(2, 4)).tolist(),
}
END_OF_ROW = "|"

_SHORTHAND = re.compile(r"%(c\d+|(?:[etm]|(?:u?i|b?f)\d\w*|index)\.[\w.-]+)")
_SPECIAL_FLOATS = {"nan": "0x7FC00000", "inf": "0x7F800000", "-inf": "0xFF800000"}


def _element(name, n, element):
    value = ELEMENTS[element](n)
    if element.startswith("complex"):
        return f"{name} = complex.constant {value} : !e"
    return f"{name} = arith.constant {f'dense<{value}>' if element != 'i16' else value} : !e"


def _definition(name, element):
    kind, _, literal = name.partition(".")
    if not literal:
        return f"%{name} = arith.constant {name[1:]} : index"
    if kind == "e":
        return _element(f"%{name}", int(literal), element)
    if kind not in "tm":
        return f"%{name} = arith.constant {_SPECIAL_FLOATS.get(literal, literal)} : {kind}"
    parts = [f"%{name}_{n}" for n in range(1, 1 + prod(map(int, literal.split("x"))))]
    lines = [_element(part, n, element) for n, part in enumerate(parts, 1)]
    tensor, memref = f"tensor<{literal}x!e>", f"memref<{literal}x!e>"
    lines.append(
        f"%{name}{'_' * (kind == 'm')} = tensor.from_elements {', '.join(parts)} : {tensor}"
    )
    if kind == "m":
        lines.append(f"%{name} = memref.alloca() : {memref}")
        fill = f"bufferization.materialize_in_destination %{name}_ in writable %{name}"
        lines.append(f"{fill} : ({tensor}, {memref}) -> ()")
    return " ".join(lines)


def _expanded(text, element):
    """Defines the shorthands on the first line of each function, so that no line moves."""

    def define(function):
        names = dict.fromkeys(_SHORTHAND.findall(function[2]))
        return " ".join([function[1], *(_definition(name, element) for name in names), function[2]])

    return f"!e = {element} " + re.sub(r"(?ms)^(func\.func [^\n]*\{)$(.*?)(?=^\})", define, text)


def tokens(text):
    """Numbers, words and brackets, whatever separates them."""
    return re.findall(r"[][]|[^][\s,;]+", text.replace("(", "[").replace(")", "]"))


def _shown(op):
    if op.results or isinstance(op, c.CallLike):
        return op.results
    return [value for value in op.operands if isinstance(value.type, c.BufferLike)][-1:]


class Table:
    def __init__(self, name, text, element="i16"):
        self.name, self.text, self.element = name, text, element

    def _rows(self, skips=None):
        """The module, its functions, and each row's op with the text that it must give."""
        lines = self.text.splitlines()
        module = c.parse(Source(_expanded(self.text, self.element), self.name), verify=False)
        c.Rewriter().set_attributes(module, {"gpu.container_module": None if skips else c.UNIT})
        functions, rows = [], {}
        for function in list(module.body.entry):
            if skips and skips(function):
                c.Rewriter().erase_op(function)
            elif isinstance(function, c.FunctionLike) and function.is_public:
                functions.append(function)
                for op in function.walk():
                    number = op.origin.position.line if op.origin.position else 1
                    expected = lines[number - 1].partition("// => ")[2]
                    if expected and number not in rows:
                        rows[number] = op, self._with_elements(expected, op)
        c.verify(module)
        assert skips or len(rows) == self.text.count("// => ")
        return module, functions, rows

    def _with_elements(self, expected, op):
        parts = expected.split(";")
        for position, value in enumerate(_shown(op)):
            if self.element in (str(value.type), str(c.element_of(value.type))):
                parts[position] = re.sub(r"\d+|\?", self._element_text, parts[position])
        return ";".join(parts)

    def _element_text(self, match):
        if match[0] == "?":
            return re.sub(r"[\d.]+", "?", str(ELEMENTS[self.element](0)))
        return str(ELEMENTS[self.element](int(match[0])))

    def outcome(self, rows, printed):
        places = (f"{self.name}:{number}: {op.name}" for number, (op, _) in rows.items())
        expected = (text for _, text in rows.values())
        return list(zip(places, expected, printed.split(END_OF_ROW)[:-1], strict=True))

    def interpreted(self, *passes):
        """For each row: where it is, what it must give, and what the interpreter gives."""
        module, functions, rows = self._rows()
        for op, _ in rows.values():
            c.Rewriter().at(op.next).insert(c.UnregisteredOp.named("table.show").create(_shown(op)))
        names, printed = [function.symbol for function in functions], []
        c.run_passes(module, *passes)
        with np.errstate(all="ignore"):
            for function in module.find(c.FunctionLike):
                if function.symbol in names:
                    Interpreter(printed.append).call(function, [])
        return self.outcome(rows, "".join(printed))

    def printing(self, skips):
        """A program whose `@main` prints each row, and the rows. It lacks what `skips` picks."""
        module, functions, rows = self._rows(skips)
        printers = {}
        for op, _ in rows.values():
            rewriter = c.Rewriter().at(op.next)
            for value in _shown(op):
                name = printers.setdefault(value.type, f"show{len(printers)}")
                rewriter.insert(func.CallOp(name, [value], []))
            rewriter.insert(func.CallOp("end_row", [], []))
        calls = "\n".join(f"call @{function.symbol}() : () -> ()" for function in functions)
        added = [
            *(_printer(name, type_) for type_, name in printers.items()),
            f'func.func private @end_row() {{ vector.print str "{END_OF_ROW}" return }}',
            f"func.func @main() {{ {calls} return }}",
        ]
        return c.to_text(module).replace("module {", "\n".join(["module {", *added]), 1), rows

    def native(self):
        """As `interpreted`, compiled by mlir-opt and run by mlir-runner."""
        text, rows = self.printing(lambda op: "not_lowered" in op.attributes)
        start = f"module attributes {{transform.with_named_sequence}} {{{_DECOMPOSITION}"
        lowered = _run(["mlir-opt-22", *_LOWERING.split()], text.replace("module {", start, 1))
        return self.outcome(rows, _run(["mlir-runner-22", *_RUNNER_FLAGS], lowered))


@meaning("table.show")
def _show(op, run):
    def text(values, undefined, element):
        if values.ndim:
            return f"[{' '.join(map(text, values, undefined, [element] * len(values)))}]"
        number = number_text(values, element)
        return re.sub(r"[^(),]+", "?", number) if undefined else number

    for value in op.operands:
        data = run.data(value)
        run.write(text(data.values, data.mask(), c.element_of(c.element_of(value.type))) + " ")
    run.write(END_OF_ROW)


def _printer(name, type_):
    return f"func.func private @{name}(%x: {type_}) {{\n{_printing('%x', type_)}\nreturn }}"


def _printing(value, type_):
    """Ops that print a value in the way of `table.show`."""
    opening, closing = (f"vector.print punctuation <{mark}>" for mark in ("open", "close"))
    if isinstance(type_, c.ComplexType):
        parts = (f"%{part} = complex.{part} {value} : {type_}" for part in ("re", "im"))
        prints = (_printing(f"%{part}", type_.element) for part in ("re", "im"))
        return "\n".join([*parts, opening, *prints, closing])
    if not isinstance(type_, c.TensorType | c.MemRefType):
        return f"vector.print {value} : {type_}"
    dialect, load = ("tensor", "extract") if isinstance(type_, c.TensorType) else ("memref", "load")
    indices = ", ".join(f"%i{d}" for d in range(type_.rank))
    text = f"%e = {dialect}.{load} {value}[{indices}] : {type_}\n{_printing('%e', type_.element)}"
    for d in reversed(range(type_.rank)):
        size = f"%d{d} = arith.constant {d} : index %n{d} = {dialect}.dim {value}, %d{d} : {type_}"
        text = f"{size} {opening} scf.for %i{d} = %zero to %n{d} step %one {{ {text} }} {closing}"
    return f"%zero = arith.constant 0 : index %one = arith.constant 1 : index {text}"


_DECOMPOSITION = """
transform.named_sequence @__transform_main(%root: !transform.any_op) {
  %softmax = transform.structured.match ops{["linalg.softmax"]} in %root
      : (!transform.any_op) -> !transform.any_op
  transform.structured.decompose_interface %softmax : (!transform.any_op) -> !transform.any_op
  %pack = transform.structured.match ops{["linalg.pack"]} in %root
      : (!transform.any_op) -> !transform.op<"linalg.pack">
  transform.structured.lower_pack %pack : (!transform.op<"linalg.pack">)
      -> (!transform.op<"tensor.pad">, !transform.op<"tensor.expand_shape">,
          !transform.op<"linalg.transpose">)
  %unpack = transform.structured.match ops{["linalg.unpack"]} in %root
      : (!transform.any_op) -> !transform.op<"linalg.unpack">
  transform.structured.lower_unpack %unpack : (!transform.op<"linalg.unpack">)
      -> (!transform.op<"tensor.empty">, !transform.op<"linalg.transpose">,
          !transform.op<"tensor.collapse_shape">, !transform.op<"tensor.extract_slice">)
  %scan = transform.structured.match ops{["vector.scan"]} in %root
      : (!transform.any_op) -> !transform.any_op
  %scanning = transform.get_parent_op %scan {deduplicate}
      : (!transform.any_op) -> !transform.any_op
  transform.apply_patterns to %scanning { transform.apply_patterns.vector.lower_scan }
      : !transform.any_op
  transform.yield
}"""
_LOWERING = """
    --transform-interpreter --test-transform-dialect-erase-schedule --convert-elementwise-to-linalg
    --convert-shape-to-std --one-shot-bufferize=bufferize-function-boundaries
    --bufferization-lower-deallocations --convert-bufferization-to-memref --convert-linalg-to-loops
    --scf-forall-to-for --lower-vector-mask --lower-vector-multi-reduction --convert-vector-to-scf
    --expand-realloc --memref-expand --expand-strided-metadata --affine-expand-index-ops
    --lower-affine --convert-complex-to-standard --arith-expand --convert-math-to-funcs
    --convert-scf-to-cf --convert-vector-to-llvm --convert-math-to-llvm --convert-math-to-libm
    --convert-to-llvm --reconcile-unrealized-casts
"""
_RUNTIME = [Path(f"/usr/lib/llvm-22/lib/libmlir_{c}runner_utils.so.22.1") for c in ("", "c_")]
_RUNNER_FLAGS = ["-entry-point-result=void", f"-shared-libs={','.join(map(str, _RUNTIME))}"]


def _run(command, text):
    done = subprocess.run(command, input=text, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[:3000]
    return done.stdout
