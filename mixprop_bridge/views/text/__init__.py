"""Each result in counts and plain words."""
