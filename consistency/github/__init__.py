"""What the Action does: from a runner's event to a comment, a status and a pushed fix."""
