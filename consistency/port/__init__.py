"""Plans to verified patches."""
