"""The command line of pg_schemareg.  It moves files and prints; the extension decides."""

__version__ = "0.2.0"
