"""The built-in families. They are ordinary plugins and use only the public API."""
