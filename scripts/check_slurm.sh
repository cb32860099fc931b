#!/bin/bash
# Run the workflow on a one-node SLURM, with shards and batches, and compare with a local run.
# Needs what with_slurm.sh needs, and hmmgenome installed with its `slurm` extra.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

mkdir genomes
zcat "$checkout"/examples/data/ecoli.fna.gz | sed -n 2,12001p >letters
awk 'NR % 3000 == 1 { print ">contig" NR } 1' letters >"genomes/draft [1].fa"
for number in 1 2 3; do
    { echo ">plasmid$number" && sed -n "${number}000,${number}300p" letters; } >genomes/small$number.fa
done
job=(hmmgenome run genomes --queries "$checkout/examples/data/queries.fa")

"${job[@]}" -o local --quiet
# This cluster keeps no accounts, so jobs are looked up with squeue.
"$checkout"/scripts/with_slurm.sh bash -ec '
    "$@"
    squeue --states=all --format="%.4i %.10T %.2C %.6m %.8l %k" | tee jobs
' - "${job[@]}" -o cluster --config shard_size=0.5 batch_size=2 --profile slurm --snakemake \
    "--slurm-status-command squeue --slurm-no-account --slurm-init-seconds-before-status-checks 2
     --seconds-between-status-checks 1"

grep -q 'COMPLETED.*decode_genes_shard' jobs
grep -q 'COMPLETED.*batch' jobs
diff -r local cluster --exclude={.snakemake,logs,'*.json',report.html}
echo "The cluster's results are the same as the local ones."
