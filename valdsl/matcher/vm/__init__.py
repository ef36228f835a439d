"""The virtual machine: loops over integer tables, in the subset of Python that Numba compiles.

Nothing here allocates or imports Numba, so small inputs run the same code uncompiled and start at once.
"""
