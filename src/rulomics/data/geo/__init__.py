"""GEO: finding its files, and reading their formats."""
