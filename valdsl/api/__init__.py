"""The Python API: one typed function for each command. The package `valdsl` exports them."""
