"""What the Snakefile and its scripts share. With `cli`, the only code that knows Snakemake."""
