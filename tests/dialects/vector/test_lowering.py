import pytest
from hypothesis import given, settings

import conversion as c
from conversion.testing import check_passes
from dialects import arith, vector
from tests.dialects.lowered import check_lowering, function
from tests.dialects.vector import programs

WITH_MANY_FORMS = programs.transfer, programs.contraction


def check_programs(strategy, examples, check=check_lowering):
    @settings(max_examples=examples)
    @given(strategy())
    def run(program):
        check(program, inputs=3)

    run()


@pytest.mark.parametrize("strategy", programs.PROGRAMS)
def test_the_lowered_op_gives_the_same(strategy):
    check_programs(strategy, 30 if strategy in WITH_MANY_FORMS else 10)


@pytest.mark.slow
@pytest.mark.parametrize("strategy", programs.PROGRAMS)
def test_the_lowered_op_gives_the_same_in_many_forms(strategy):
    check_programs(strategy, 150)


@pytest.mark.parametrize(
    ("strategy", "step", "gone"),
    [
        (programs.multi_reduction, "lower-vector-multi-reduction", vector.MultiDimReductionOp),
        (
            programs.multi_reduction,
            "lower-vector-multi-reduction{lowering-strategy=inner-reduction}",
            vector.MultiDimReductionOp,
        ),
        (
            programs.transfer,
            "convert-vector-to-scf",
            vector.TransferReadOp | vector.TransferWriteOp,
        ),
        (programs.gather, "lower-vector-mask", vector.MaskOp),
    ],
)
def test_a_pass_works_alone(strategy, step, gone):
    def check(program, inputs):
        module = c.parse(program)
        check_passes(module, step, inputs=inputs)
        assert not module.find(gone | vector.MaskOp)

    check_programs(strategy, 10, check)


ROW, FLAGS = "vector<4xi32>", "vector<4xi1>"


@pytest.mark.parametrize(
    ("arguments", "op", "result"),
    [
        (
            ["vector<2x4xi32>"],
            "vector.extract %a0[1, 2] : vector<1xi32> from vector<2x4xi32>",
            "vector<1xi32>",
        ),
        (
            [FLAGS, ROW, ROW],
            f"vector.mask %a0, %a1 {{ vector.yield %a2 : {ROW} }} : {FLAGS} -> {ROW}",
            ROW,
        ),
        ([], "vector.constant_mask [1, 4] : vector<2x[4]xi1>", "vector<2x[4]xi1>"),
        (["index"], "vector.create_mask %a0, %a0 : vector<2x[4]xi1>", "vector<2x[4]xi1>"),
        (
            ["memref<8xi32>", "index", "vector<1x4xi1>", "vector<1x4xi32>"],
            "vector.maskedload %a0[%a1], %a2, %a3 : memref<8xi32>, vector<1x4xi1>, vector<1x4xi32>"
            " into vector<1x4xi32>",
            "vector<1x4xi32>",
        ),
        (
            ["memref<8xi32>", "index", "vector<1x4xi1>", "vector<1x4xi32>"],
            "vector.expandload %a0[%a1], %a2, %a3 : memref<8xi32>, vector<1x4xi1>, vector<1x4xi32>"
            " into vector<1x4xi32>",
            "vector<1x4xi32>",
        ),
        (
            ["memref<?x?xi32>", "index", "i32"],
            "vector.transfer_read %a0[%a1, %a1], %a2 : memref<?x?xi32>, vector<2x[4]xi32>",
            "vector<2x[4]xi32>",
        ),
        (
            ["vector<3xf32>", "vector<[2]xf32>"],
            "vector.outerproduct %a0, %a1 : vector<3xf32>, vector<[2]xf32>",
            "vector<3x[2]xf32>",
        ),
        (
            ["vector<3x[2]xi32>", "vector<3xi32>"],
            "vector.multi_reduction <add>, %a0, %a1 [1] : vector<3x[2]xi32> to vector<3xi32>",
            "vector<3xi32>",
        ),
    ],
)
def test_rare_forms(arguments, op, result):
    check_lowering(function(arguments, op, [result]))


def test_a_strided_gather_counts_on_into_the_next_row():
    module = check_lowering("""
    func.func @f(%m: memref<3x2xi32>) -> vector<4xi32> {
      %any = memref.cast %m : memref<3x2xi32> to memref<3x2xi32, strided<[?, ?]>>
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %steps = arith.constant dense<[3, -2, 0, 1]> : vector<4xi32>
      %all = arith.constant dense<true> : vector<4xi1>
      %r = vector.gather %any[%c1, %c0][%steps], %all, %steps
        : memref<3x2xi32, strided<[?, ?]>>, vector<4xi32>, vector<4xi1>, vector<4xi32>
        into vector<4xi32>
      return %r : vector<4xi32>
    }""")
    assert c.call(module, "f", [[10, 11], [12, 13], [14, 15]])[0].tolist() == [15, 10, 12, 13]


def test_a_row_goes_from_op_to_op_without_being_extracted_again():
    negate = "arith.negf {} : vector<3x4xf32>".format
    body = f"%x = {negate('%a0')}\n%y = {negate('%x')}\n{negate('%y')}"
    module = check_lowering(function(["vector<3x4xf32>"], body, ["vector<3x4xf32>"]))
    assert (len(module.find(vector.ExtractOp)), len(module.find(arith.NegFOp))) == (3, 9)


def test_rows_that_cannot_be_counted_are_left():
    module = c.parse(
        function(["vector<[2]x4xf32>"], "arith.negf %a0 : vector<[2]x4xf32>", ["vector<[2]x4xf32>"])
    )
    before = c.to_text(module)
    c.run_passes(module, "lower-vector")
    assert c.to_text(module) == before
