"""Building the memref, index and boolean ops that patterns and memory passes have in common."""
