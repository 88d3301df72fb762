"""The dialect that once held the ops of arith, cf, func, math, memref and tensor.

Its ops are today's classes, so whatever is said of them here holds however they are spelled.
"""

from dialects.bufferization.ops import ToBufferOp, ToTensorOp
from dialects.memref import ops as memref
from dialects.tensor import ops as tensor

TensorLoadOp = ToTensorOp
TensorToMemrefOp = ToBufferOp
TensorCastOp = tensor.CastOp
ExtractElementOp = tensor.ExtractOp
MemRefCastOp = memref.CastOp
AllocOp = memref.AllocOp
LoadOp = memref.LoadOp
