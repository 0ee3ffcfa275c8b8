"""Tables and files in, checked numbers out. Every input check lives here."""
