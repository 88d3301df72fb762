"""Decides which writes go in place, in time nearly linear in the size of the program."""
