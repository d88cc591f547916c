"""Soft-computing gene networks (Wang and Gotoh 2010)."""
