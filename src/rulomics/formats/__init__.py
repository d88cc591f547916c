"""File formats: each reader turns one kind of file into a data set."""
