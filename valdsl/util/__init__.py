"""General utilities: errors, text, files, archives, arrays and the worker pool."""
