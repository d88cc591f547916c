"""A panel of a few genes, in weighted rules on differences within a sample."""
