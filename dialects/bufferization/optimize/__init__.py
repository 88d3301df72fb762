"""Rewrites of memref programs from any source: fewer copies, fewer buffers and shorter lives.

Each module says what must hold before its rewrite. It checks that on `BufferUses`, for all its
candidates, before it edits anything: an analysis describes the IR as it was.
"""
