"""Random memref programs whose blocks branch anywhere, so that their cycles have many entries."""

from random import Random

TYPE = "memref<4xi32>"
STEPS = 7


class _Function:
    """Each block takes two buffers and a count of steps, and prints what the buffers hold."""

    def __init__(self, random, callees):
        self.random, self.callees, self.lines, self.count = random, callees, [], 0

    def define(self, text, results=1):
        self.count += 1
        name = f"%v{self.count}"
        self.lines.append(f"{name}:{results} = {text}")
        return [f"{name}#{index}" for index in range(results)]

    def condition(self, step):
        (limit,) = self.define(f"arith.constant {self.random.randrange(STEPS)} : index")
        predicate = self.random.choice(["ult", "ugt", "eq", "ne"])
        return self.define(f"arith.cmpi {predicate}, {step}, {limit} : index")[0]

    def write(self, buffer):
        (number,) = self.define(f"arith.constant {self.count} : i32")
        self.lines.append(f"linalg.fill ins({number} : i32) outs({buffer} : {TYPE})")

    def region(self, visible, step, depth):
        passed = self.random.choices(self.ops(visible, step, depth + 1), k=2)
        self.lines.append(f"scf.yield {', '.join(passed)} : {TYPE}, {TYPE} }}")

    def ops(self, visible, step, depth=0):
        random, visible, pair = self.random, list(visible), f"({TYPE}, {TYPE})"
        kinds = ["new", "new", "select", "read", "write", "call", "global"]
        for kind in random.choices(kinds + ["if", "for"] * (depth < 2), k=random.randrange(4)):
            a, b = random.choices(visible, k=2)
            if kind == "new":
                visible += self.define(f"memref.alloc() : {TYPE}")
                self.write(visible[-1])
            elif kind == "select":
                visible += self.define(f"arith.select {self.condition(step)}, {a}, {b} : {TYPE}")
            elif kind == "read":
                (number,) = self.define(f"memref.load {a}[%c0] : {TYPE}")
                self.lines.append(f"vector.print {number} : i32")
            elif kind == "write":
                self.write(a)
            elif kind == "global" and random.random() < 0.3:
                visible += self.define(f"memref.get_global @state : {TYPE}")
            elif kind == "call" and self.callees:
                call = f"func.call @{random.choice(self.callees)}({a}, {b}, {step})"
                visible += self.define(f"{call} : ({TYPE}, {TYPE}, index) -> {pair}", 2)
            elif kind == "if":
                results = self.define(f"scf.if {self.condition(step)} -> {pair} {{", 2)
                self.region(visible, step, depth)
                self.lines.append("else {")
                self.region(visible, step, depth)
                visible += results
            elif kind == "for":
                i, x, y = (f"%{name}{self.count}" for name in "ixy")
                loop = f"scf.for {i} = {step} to %c2 step %c1 iter_args({x} = {a}, {y} = {b})"
                results = self.define(f"{loop} -> {pair} {{", 2)
                self.region([*visible, x, y], i, depth)
                visible += results
        return visible

    def jump(self, block, visible, step):
        passed = ", ".join(self.random.choices(visible, k=2))
        return f"^b{block}({passed}, {step} : {TYPE}, {TYPE}, index)"

    def text(self, name):
        random, last = self.random, self.random.randint(1, 3)
        shared = self.ops(["%a", "%b"], "%n")
        first, second = (self.jump(random.randint(0, last), shared, "%n") for _ in range(2))
        self.lines.append(f"cf.cond_br {self.condition('%n')}, {first}, {second}")
        for block in range(last + 1):
            self.lines.append(f"^b{block}(%a{block}: {TYPE}, %b{block}: {TYPE}, %n{block}: index):")
            own = [f"%a{block}", f"%b{block}"] * 2
            visible = self.ops(random.sample(shared, 2) + own, f"%n{block}")
            if block == last:
                self.lines.append(
                    f"return {', '.join(random.choices(visible, k=2))} : {TYPE}, {TYPE}"
                )
                break
            (step,) = self.define(f"arith.addi %n{block}, %c1 : index")
            (goes_on,) = self.define(f"arith.cmpi ult, {step}, %limit : index")
            anywhere = self.jump(random.randint(0, last), visible, step)
            onward = self.jump(random.randint(block + 1, last), visible, step)
            self.lines.append(f"cf.cond_br {goes_on}, {anywhere}, {onward}")
        signature = f"(%a: {TYPE}, %b: {TYPE}, %n: index) -> ({TYPE}, {TYPE})"
        limit = f"%limit = arith.constant {STEPS} : index"
        body = "\n".join([CONSTANTS, limit, *self.lines])
        return f"func.func {random.choice(['private', ''])} @{name}{signature} {{\n{body}\n}}\n"


CONSTANTS = "\n".join(f"%c{n} = arith.constant {n} : index" for n in (0, 1, 2, 3, 9))
MAIN = f"""
memref.global "private" @state : {TYPE} = dense<-1>
func.func @main() {{
  {CONSTANTS}
  scf.for %n = %c0 to %c9 step %c3 {{
    %a = memref.alloc() : {TYPE}
    %b = memref.alloc() : {TYPE}
    %x = arith.index_cast %n : index to i32
    linalg.fill ins(%x : i32) outs(%a : {TYPE})
    linalg.fill ins(%x : i32) outs(%b : {TYPE})
    %r:2 = func.call @outer(%a, %b, %n) : ({TYPE}, {TYPE}, index) -> ({TYPE}, {TYPE})
    %y = memref.load %r#0[%c0] : {TYPE}
    %z = memref.load %r#1[%c0] : {TYPE}
    vector.print %y : i32
    vector.print %z : i32
  }}
  return
}}
"""


def program(seed):
    random = Random(seed)
    return _Function(random, []).text("inner") + _Function(random, ["inner"]).text("outer") + MAIN
