"""Revisions, the index and the work tree behind one interface."""
