# A run that was killed picks up where it stopped. Snakemake's lock would outlive it, so the
# workflow takes a lock of its own, which ends with the process.
rerun-incomplete: true
nolock: true
# Jobs are few and short; the default scheduler starts a solver for every round of them.
scheduler: greedy
