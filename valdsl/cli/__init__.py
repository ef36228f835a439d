"""The `valdsl` command. Each subcommand parses its arguments, calls an API function and prints the result."""
