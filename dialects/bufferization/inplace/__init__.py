"""The in-place analysis: decides for each write whether it may use its operand's buffer.

`program` takes the functions callees first, and analyses each in one forward walk:

1. `collect` asks every op for its effects, and lists the reads of each tensor with their positions.
2. `function` gives each tensor, as it is defined, an *alias set* (the tensors that may share its
   buffer) and a *subset* (its elements within that buffer), and adds its reads to the set.
   `regions`, `sharing` and `branches` do so through control flow.
3. `conflicts` lets a write go in place unless the set has a pending read that would see it: a
   read-after-write conflict. Then it bufferizes out of place, and starts a new set. `exclusions`
   rules out the reads on mutually exclusive paths.
4. `materializations` finds the `to_tensor` ops that must copy, and `summaries` what callers need.

`destinations` and `donations` deal with results that must end up in a given buffer.

Invariant: at each write, an alias set lists every read of its memory that may still follow. A read
is dropped once it is past, so each is looked at a bounded number of times, and the time is linear.
"""
