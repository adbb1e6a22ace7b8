"""One module per command, each with a ``command``. They import the library only when run."""
