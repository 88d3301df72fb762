"""Checking passes: each function is run before and after each pass, on the same inputs."""

from conversion.interpret.check.checker import CheckFailure, CheckReport, checking

__all__ = ["CheckFailure", "CheckReport", "checking"]
