# A run that was killed picks up where it stopped.
rerun-incomplete: true
# Jobs are few and short; the default scheduler starts a solver for every round of them.
scheduler: greedy
cores: all
