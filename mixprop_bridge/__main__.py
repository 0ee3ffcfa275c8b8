"""`python -m mixprop_bridge` is `mixprop`."""

from mixprop_bridge.cli import main

if __name__ == "__main__":
    main()
