"""Classify the dependents in new text as arguments or adjuncts, using a stored run."""
