"""Bytes to an outline of functions and statements, and the resolver that follows names across files."""
