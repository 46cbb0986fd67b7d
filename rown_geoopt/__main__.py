"""``python -m rown_geoopt`` is the ``rown`` command."""

from .cli import main

if __name__ == "__main__":
    main()
