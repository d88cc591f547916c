"""Cutting values into intervals, and sets of samples as bits."""
