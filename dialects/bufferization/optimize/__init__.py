"""Rewrites of memref programs from any source: fewer copies and buffers, and a lower peak.

Each module opens with the preconditions of its rewrite. It checks them on `BufferUses` for all of
its candidates before it edits anything, because an edit makes the analysis stale.
"""
