"""Checking passes: each function is run before and after each pass, on the same inputs."""

from conversion.interpret.check.baseline import CheckFailure, CheckReport
from conversion.interpret.check.checker import checking

__all__ = ["CheckFailure", "CheckReport", "checking"]
