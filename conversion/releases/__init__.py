"""Reading and writing the text of older releases, as a table of spellings directs."""
