"""Reads dialects that are defined in IRDL."""
