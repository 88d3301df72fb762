"""The passes that bufferize all dialects at once, and `run`, which every bufferize pass uses."""
