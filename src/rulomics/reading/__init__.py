"""From a YAML file, an accession or a URL to a data set."""
