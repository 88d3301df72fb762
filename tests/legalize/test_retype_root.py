import pytest

from conversion import (
    ConversionError,
    ConversionTarget,
    RetypeOp,
    RewritePatternSet,
    apply_full_conversion,
    apply_partial_conversion,
    verify,
)
from tests.toy import flat, function, narrowing


def test_retyping_every_op_leaves_the_root_in_place():
    module, converter = function('%0 = "t.make"() : () -> i64 return'), narrowing()
    target, patterns = ConversionTarget(), RewritePatternSet(RetypeOp(converter))
    target.add_dynamically_legal_op("t.make", converter.is_legal)
    assert module in apply_partial_conversion(module, target, patterns)
    verify(module)
    assert '"t.make"() : () -> i32' in flat(module)
    with pytest.raises(ConversionError, match="no other op can take its place"):
        apply_full_conversion(module, target, patterns)
