"""Tables that stay on Dask's workers. This package is imported only for Dask input."""
