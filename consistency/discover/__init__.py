"""Finds the sibling groups of a repository that has no rules yet."""
