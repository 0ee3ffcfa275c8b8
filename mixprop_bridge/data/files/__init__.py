"""Read a table from a file, a folder of Parquet files or standard input."""

from mixprop_bridge.data.files.source import read_file, read_table

__all__ = ["read_file", "read_table"]
