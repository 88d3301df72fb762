"""Passes on memref programs from any source: fewer buffers, shorter lives, and freeing."""
