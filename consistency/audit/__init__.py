"""The differences between siblings that stand today, with no change in view."""
