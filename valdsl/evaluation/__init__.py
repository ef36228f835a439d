"""Scores against gold dictionaries and treebanks."""
