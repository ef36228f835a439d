"""Corpus readers, plain text analyzers, and the store that caches their tokens."""
