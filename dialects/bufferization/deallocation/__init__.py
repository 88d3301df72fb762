"""Ownership-based deallocation: frees every buffer once, right after its last use.

Invariant: at each point, every live allocation has exactly one *owner*, the SSA value through
which it will be freed. Other values that refer to it *borrow* it, and keep the owner alive.
Ownership is known statically where all paths agree; elsewhere an `i1` travels with the buffer.

`driver` takes the functions callees first, each in these steps:

1. `normalize` rewrites what the later steps cannot follow.
2. `conversion.analysis.aliases` finds which values may be the same allocation.
3. `existing_frees` and `async_results` find what the program frees itself, and `callee_frees` moves
   a callee's frees of its arguments to its callers.
4. `conventions` records what callers may rely on. `cleanups` adds shared blocks for the frees, if
   many buffers die on many paths.
5. `captured` finds the buffers that an unknown op may still use, and `free_lists` frees those that
   are needed after their scope has ended.
6. `moves` decides whether a loop or a branch borrows a buffer or takes it over.
7. `liveness` finds where each owner dies.
8. `ownership` solves whether it is then to be freed always, never or as a flag says.
9. `insertion` builds the frees and flags, and `functions` those at calls and returns.
"""
