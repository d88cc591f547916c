"""The four papers' tables and figures, and their comparison with the published numbers."""
