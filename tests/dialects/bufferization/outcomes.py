"""Runs passes under the interpreter's eye, and counts what they leave."""

from collections import Counter

import conversion as c
from conversion.testing import check_passes

ALIASES = """
!t = tensor<4xi32>
!m = memref<4xi32>
!wide = tensor<8xi32>
!square = tensor<4x4xi32>
"""
ONE_SHOT = "one-shot-bufferize{bufferize-function-boundaries}"
FREE = "buffer-deallocation-pipeline"


def parsed(text):
    return c.parse(ALIASES + text, allow_unregistered=True)


class Outcome:
    """The program after some passes, which must not have changed what it computes."""

    def __init__(self, text, *passes):
        self.module = parsed(text)
        check_passes(self.module, *passes)
        self.text = c.to_text(self.module)
        self.names = [op.name for op in self.module.walk()]
        self.count = Counter(self.names)
        self.allocations, self.copies = self.count["memref.alloc"], self.count["memref.copy"]
        self.frees = self.count["memref.dealloc"]

    def order(self, *names):
        """The ops with those names, as they stand in the text."""
        return [name for name in self.names if name in names]
