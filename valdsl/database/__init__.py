"""The results file: connection, schema, migrations and runs."""
