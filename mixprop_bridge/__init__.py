"""What share of a mixed sample is like a pure one? An estimate and a proven bound."""

import lazy_loader

# The public names are listed in __init__.pyi and load at first use, so `mixprop --help` is quick.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
