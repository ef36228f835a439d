"""Dictionary entries: schemata, subjects, fillers and idioms. The arithmetic is in sql/entries."""
