# snakemake --profile profiles/slurm
executor: slurm
jobs: 100
# Each retry asks for twice the memory and twice the time.
retries: 2
latency-wait: 60
# Your site may need these:
# default-resources:
#   slurm_account: my_account
#   slurm_partition: my_partition
