"""Turns shards into observations, arguments and examples."""
