"""Deallocation of a plugin's own buffer type."""

import pytest

import conversion as c
from dialects.bufferization import AllocatableBuffer


class HandleType(AllocatableBuffer, name="opaque_heap.handle"):
    pass


def test_a_buffer_with_no_address_is_an_error_where_addresses_decide():
    c.load_plugin(c.Plugin(dialects=[c.Dialect("opaque_heap", types=[HandleType])]))
    module = c.parse("""!h = !opaque_heap.handle
    func.func @f(%given: !h, %callee: (!h) -> !h) {
      %0 = func.call_indirect %callee(%given) : (!h) -> !h
      return
    }""")
    with pytest.raises(c.IRError, match=r":3:12: error: cannot tell who frees this !opaque_heap"):
        c.run_passes(module, "buffer-deallocation-pipeline")
