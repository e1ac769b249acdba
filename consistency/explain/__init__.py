"""What a rules file means for one tree."""
