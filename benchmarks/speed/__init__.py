"""One module per feature. Its `run()` checks that the answers agree, then yields `Timing` rows."""
