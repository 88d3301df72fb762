"""Writes a module of the llvm dialect as LLVM IR."""
