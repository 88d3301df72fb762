"""The in-place analysis: decides for each write whether it may use its operand's buffer.

Functions are analysed callees first, each in one forward walk:

1. `collect` asks every op for its effects, and lists the reads of each tensor with their positions.
2. `function` gives each tensor, as it is defined, an *alias set* (the tensors that may share its
   buffer) and a *subset* (its elements within that buffer), and files its reads in the set.
   `regions` and `branches` do so through control flow.
3. `conflicts` lets a write go in place unless the set has a pending read that would see it: a
   read-after-write conflict. Then it bufferizes out of place, and starts a new set.
4. `materializations` finds the `to_tensor` ops that must copy, and `summaries` what callers need.

Invariant: at each write, an alias set lists every read of its memory that may still follow. A read
is dropped once it is past, so each is looked at a bounded number of times, and the time is linear.
"""
