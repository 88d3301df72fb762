"""Views whose types older releases spelled with affine maps."""
