"""The Python module that is being written: its names, classes, conditions and text."""
