"""The matcher: a grammar is compiled to instructions, which a virtual machine runs over a shard."""
