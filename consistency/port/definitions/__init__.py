"""Drafts, removes and renames whole definitions."""
