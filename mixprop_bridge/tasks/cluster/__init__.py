"""The tasks that work on Dask's collections. This package is imported only for Dask input."""
