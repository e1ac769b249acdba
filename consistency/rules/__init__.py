"""rules.yaml to frozen objects."""
