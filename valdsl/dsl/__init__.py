"""The rule language: from `.vrules` text to a checked grammar and its settings."""
