"""The passes that bufferize all dialects at once."""
