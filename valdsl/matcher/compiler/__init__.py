"""Compiles a grammar to the tables of the virtual machine."""
