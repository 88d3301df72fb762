"""Lowers the vector dialect to the ops on 1-D vectors that LLVM has. `rows.py` has the method."""
