"""The corpus store: a cache of imported files, as shards."""
