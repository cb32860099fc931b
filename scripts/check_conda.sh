#!/bin/bash
# Run the examples with every job in the conda environment of envs/. Needs snakemake and conda.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

export CONDA_CHANNELS=conda-forge
snakemake --snakefile "$checkout/Snakefile" --cores "${CORES:-all}" --sdm conda 2>&1 | tee log
grep -q "Activating conda environment" log
grep -qP '\tCDS\t' results/ecoli/annotation.gff3
echo "The workflow ran in its conda environment."
