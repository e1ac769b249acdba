"""Was it forgotten? Independent signals, combined once."""
