"""The sections of the report, one module each. `blocks(results)` yields a section from top to bottom."""
