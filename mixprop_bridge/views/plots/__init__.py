"""Pictures of results. Each function takes `ax=` and returns it."""
