"""Runs the rules over past commits."""
