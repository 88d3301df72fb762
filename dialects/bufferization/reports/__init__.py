"""Reports on a bufferized program: why it copies, and how it uses memory."""
