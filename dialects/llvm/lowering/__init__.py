"""What every conversion to the llvm dialect shares. The patterns are in each dialect's folder."""
