"""The one engine. It takes resolved families and knows nothing of plugins, files or R."""
