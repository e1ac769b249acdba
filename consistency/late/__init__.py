"""Ports what a past commit did to one sibling onto the others as they are today."""
