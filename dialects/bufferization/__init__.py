"""The ops between tensors and buffers, the bufferizer's interface, and the passes on memory."""

from conversion.support import export_lazily

export_lazily(__name__)
