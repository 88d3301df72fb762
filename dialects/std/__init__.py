"""The std dialect."""
