"""Running the vector dialect. Scalable vectors have their least size: `vscale` is 1."""

from dialects.vector.interpret import arithmetic, lanes, masks, memory

__all__ = ["arithmetic", "lanes", "masks", "memory"]
