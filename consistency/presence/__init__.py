"""The one answer to "does the sibling have this, and could it?"."""
