"""Passes, their options, and pipelines of them."""
