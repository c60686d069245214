"""The version of the distribution. A cache that another version wrote is rebuilt."""

__version__ = "0.2.0"
