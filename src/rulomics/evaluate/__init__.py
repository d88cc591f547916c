"""Cross-validation, metrics and the comparators."""
