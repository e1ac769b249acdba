"""Where and how a change would go in a sibling."""
