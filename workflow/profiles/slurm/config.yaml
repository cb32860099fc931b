# snakemake --profile workflow/profiles/slurm, or hmmgenome run --profile slurm
# Each rule works out its own threads, memory and run time from the size of its input.
executor: slurm
jobs: 100
latency-wait: 60
keep-going: true
rerun-incomplete: true
show-failed-logs: true
# A second try gets twice the memory and time.
retries: 1

# Where your cluster needs them:
# default-resources:
#   slurm_account: my-account
#   slurm_partition: my-partition
