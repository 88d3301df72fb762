"""Random tensor programs, held against what each pipeline makes of them."""
