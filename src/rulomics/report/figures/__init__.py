"""Figures, one module per topic. Each function takes tables and returns a matplotlib `Figure`."""
