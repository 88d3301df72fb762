"""Dialect conversion: targets, type converters, conversion patterns and their driver."""
