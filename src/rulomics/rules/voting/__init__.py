"""The ways in which rules vote. Each module has one `scores(model, values)`."""
