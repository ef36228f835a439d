"""Read-only queries behind `show`, `candidates`, `diff`, `export` and the report."""
