"""One module or package for each check, listed in `registry`. They share `context`, `faults` and `affected`."""
