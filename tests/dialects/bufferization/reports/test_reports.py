from html.parser import HTMLParser
from itertools import combinations
from typing import get_args

import pytest

from conversion import IRError, PassManager, parse, run_passes
from conversion.cli.command import main
from dialects.bufferization import Size, explain_copies, memory_maps, memory_report
from dialects.bufferization.interface.copies import Reason
from dialects.bufferization.reports import explanations
from tests.fuzz.oracle import read
from tests.fuzz.programs import seeded_program

PRODUCTS = """
!t = tensor<8x8xf32>
func.func @products(%x: !t, %i: index) -> !t {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : !t
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : !t) -> !t
  %a = linalg.matmul ins(%x, %x : !t, !t) outs(%zeros : !t) -> !t
  %masked = tensor.insert %zero into %a[%i, %i] : !t
  %b = linalg.matmul ins(%masked, %a : !t, !t) outs(%zeros : !t) -> !t
  %c = linalg.matmul ins(%b, %x : !t, !t) outs(%zeros : !t) -> !t
  return %c : !t
}
"""


def bufferized(text, name="<input>", options=""):
    module = parse(text, name)
    run_passes(module, f"bufferize{{{options}}}")
    return module


def lives(map_):
    return [(b.kind, map_.steps[b.first].name, map_.steps[b.last].name) for b in map_.buffers]


def test_a_copy_is_a_typed_record():
    (copy,) = explain_copies(bufferized(PRODUCTS))
    assert (copy.op.name, copy.made_for, copy.origin.position.line) == (
        "memref.copy",
        "tensor.insert",
        8,
    )
    assert (copy.cause.reason, copy.cause.culprit) == ("read later", "linalg.matmul")
    assert copy.cause.origin.position.line == 9
    assert (copy.size, str(copy.type), copy.is_in_loop) == (Size(256), "memref<8x8xf32>", False)
    assert str(copy.remark).endswith(f"help: {copy.advice}")


def test_every_reason_has_its_words():
    assert set(explanations._WORDINGS) == set(get_args(Reason))


def test_a_report_on_tensors_alone_warns():
    remarks, pipeline = [], PassManager("explain-copies")
    pipeline.on_remark = remarks.append
    pipeline.run(parse(PRODUCTS))
    assert remarks[0].message == "--explain-copies finds only tensors"


@pytest.mark.parametrize("source", ["argument", "global"])
def test_packed_buffers_have_their_own_lives_and_offsets(source):
    (map_,) = memory_maps(bufferized(PRODUCTS, options=f"workspace={source}"))
    packed = [buffer for buffer in map_.buffers if buffer.kind == "packed"]
    assert sorted(buffer.offset for buffer in packed) == [0, 256, 512]
    assert {(b.arena.kind, b.arena.size.bytes) for b in packed} == {("workspace", 768)}
    assert ("packed", "memref.copy", "linalg.matmul") in lives(map_)
    assert ("returned", "memref.alloc", "func.return") in lives(map_)
    assert (max(map_.live_bytes), max(map_.allocated_bytes)) == (768, 1024)


def test_buffers_that_take_turns_in_an_allocation_each_have_a_life():
    (map_,) = memory_maps(bufferized(PRODUCTS))
    pooled, returned = (buffer for buffer in map_.buffers if buffer.arena is not None)
    assert (pooled.kind, returned.kind, pooled.arena) == ("pooled", "returned", returned.arena)
    assert pooled.last < returned.first
    assert (pooled.op.origin.position.line, returned.op.origin.position.line) == (6, 10)
    assert (max(map_.live_bytes), max(map_.allocated_bytes)) == (768, 768)


def test_reshaped_slots_and_nested_arenas_are_seen_through():
    module = parse("""
    func.func @f(%x: i32) {
      %c64 = arith.constant 64 : index
      %outer = memref.alloc() : memref<256xi8>
      %inner = memref.view %outer[%c64][] : memref<256xi8> to memref<192xi8>
      %slot = memref.view %inner[%c64][] : memref<192xi8> to memref<8xi32>
      linalg.fill ins(%x : i32) outs(%slot : memref<8xi32>)
      %smaller = memref.reinterpret_cast %slot to offset: [0], sizes: [2, 2], strides: [2, 1]
          : memref<8xi32> to memref<2x2xi32>
      linalg.fill ins(%x : i32) outs(%smaller : memref<2x2xi32>)
      return
    }""")
    (map_,) = memory_maps(module)
    found = [(buffer.kind, buffer.offset, buffer.size.bytes) for buffer in map_.buffers]
    assert found == [("arena", 0, 256), ("packed", 128, 32), ("packed", 128, 16)]


def test_a_buffer_is_followed_through_branches_and_calls():
    module = parse("""
    func.func private @same(%m: memref<4xi8>) -> memref<4xi8> { return %m : memref<4xi8> }
    func.func private @new() -> memref<4xi8> {
      %m = memref.alloc() : memref<4xi8>
      return %m : memref<4xi8>
    }
    func.func @f(%out: memref<4xi8>) {
      %a = call @new() : () -> memref<4xi8>
      %b = call @same(%a) : (memref<4xi8>) -> memref<4xi8>
      cf.br ^next(%b : memref<4xi8>)
    ^next(%c: memref<4xi8>):
      memref.dealloc %c : memref<4xi8>
      %local = memref.alloca() : memref<4xi8>
      %leaked = memref.alloc() : memref<4xi8>
      memref.copy %local, %out : memref<4xi8> to memref<4xi8>
      return
    }""")
    assert lives(memory_maps(module)[-1]) == [
        ("heap", "func.call", "memref.dealloc"),
        ("stack", "memref.alloca", "memref.copy"),
        ("heap", "memref.alloc", "memref.copy"),
    ]


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.elements = []
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.elements.append({"tag": tag, **dict(attributes)})

    def tips(self, **wanted):
        return [
            e["data-tip"] for e in self.elements if wanted.items() <= e.items() and "data-tip" in e
        ]


def test_the_page_has_the_bars_the_peak_and_the_copies(tmp_path):
    source, target = tmp_path / "products.mlir", tmp_path / "page.html"
    source.write_text(PRODUCTS)
    passes = [f"--memory-report={target}", "--bufferize=workspace=argument"]
    assert main([str(source), *passes, "-o", str(tmp_path / "out")]) == 0
    page = Page(target.read_text(encoding="utf-8"))
    bars = page.tips(**{"class": "packed"})
    assert len(bars) == 3
    assert any("%masked = tensor.insert" in tip for tip in bars)
    assert ["768 bytes live" in tip for tip in page.tips(**{"class": "peak"})] == [True]
    assert ["products.mlir:9:8: note" in tip for tip in page.tips(tag="b")] == [True]
    assert not any(element.keys() & {"src", "href"} for element in page.elements)


def test_the_reports_cite_the_source_that_the_program_was_made_from():
    module = bufferized(PRODUCTS.replace("%i] : !t", '%i] : !t loc("mask"("model.py":31:8))'))
    assert "model.py:31:8: note: that op was made from this" in str(
        explain_copies(module)[0].remark
    )
    assert any("from model.py:31" in tip for tip in Page(memory_report(module)).tips(tag="rect"))


def test_a_function_without_buffers_has_its_copies_marked():
    module = parse("""
    func.func @f(%a: memref<4xi8>, %b: memref<4xi8>) {
      memref.copy %a, %b : memref<4xi8> to memref<4xi8>
      return
    }""")
    assert len(Page(memory_report(module)).tips(tag="b")) == 1


def test_names_from_the_input_are_escaped():
    text = PRODUCTS.replace("@products", '@"<img>"').replace("%i] : !t", '%i] : !t // "><img> $x')
    page = Page(memory_report(bufferized(text, "</title><img>.mlir")))
    assert "img" not in {element["tag"] for element in page.elements}
    assert '// "><img> $x' in page.tips(tag="b")[0]


def test_a_page_that_cannot_be_written_is_an_error(tmp_path):
    with pytest.raises(IRError, match="cannot write"):
        run_passes(bufferized(PRODUCTS), f"memory-report{{file={tmp_path}}}")


def test_random_programs_get_a_page_on_which_no_packed_buffers_overlap():
    pairs = 0
    for seed in range(25):
        module = read(seeded_program(seed, families=["long_chains"]))
        run_passes(module, "bufferize{prefer=memory}" if seed % 4 else "bufferize")
        assert len(Page(memory_report(module)).tips(tag="b")) == len(explain_copies(module))
        for map_ in memory_maps(module):
            for a, b in combinations(map_.buffers, 2):
                if a.arena and a.arena is b.arena and a.first <= b.last and b.first <= a.last:
                    pairs += 1
                    assert (
                        a.offset + a.size.bytes <= b.offset or b.offset + b.size.bytes <= a.offset
                    )
    assert pairs > 10
