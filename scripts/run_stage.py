import sys

from rulomics.workflow.warm_start import run_job

sys.exit(run_job(sys.modules["__main__"].snakemake))
