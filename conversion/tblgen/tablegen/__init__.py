"""Reads the records that `llvm-tblgen --dump-json` prints, as ODS means them."""
