"""Frees every buffer once, right after its last use."""
