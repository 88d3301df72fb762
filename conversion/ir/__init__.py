"""The IR: types, attributes, ops, and what is known about them whatever the dialect."""
