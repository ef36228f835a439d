"""Tools for rule writers: `check`, `explain` and `find`."""
