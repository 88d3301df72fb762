"""The steps that programs are made of. Each takes a `Scope`, and writes some ops in it."""
