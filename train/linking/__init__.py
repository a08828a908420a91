"""How the data that the linker ships with is made."""
