"""Exchanging modules with other MLIR tools and libraries, through the generic form."""
