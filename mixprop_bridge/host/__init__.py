"""What a family is, and how plugins are found."""
