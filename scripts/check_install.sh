#!/bin/bash
# Install the committed project from a wheel and from a git URL, each in a clean environment outside
# the checkout, and have each do the whole job. The wheel runs read-only, on a cold cache.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'chmod -R u+w "$scratch"; rm -rf "$scratch"' EXIT
cd "$scratch"
cp "$checkout"/examples/data/{ecoli.fna.gz,human_chr20_part.fna.gz,queries.fa} .
unset NUMBA_CACHE_DIR

whole_job() { # OUTDIR COMMAND...
    "${@:2}" run ./*.fna.gz --queries queries.fa -o "$1" --cores 2 2>&1 | tee "$1.log"
    grep -q compiling "$1.log"
    grep -qP '\tCDS\t' "$1/ecoli/annotation.gff3"
    grep -qP '\tCpG_island\t' "$1/human_chr20_part/annotation.gff3"
    grep -qP '^query1\t3000\tecoli\t' "$1/comparison.tsv"
    test -s "$1/ecoli/report.html"
}

python3 -m venv wheel
git clone --quiet "$checkout" source
wheel/bin/pip wheel --quiet --no-deps --wheel-dir dist ./source
wheel/bin/pip install --quiet dist/*.whl
chmod -R a-w wheel
# Root writes whatever the permissions say, unless it gives up that right.
unprivileged=(env)
if [ "$(id -u)" = 0 ]; then unprivileged=(setpriv --bounding-set=-dac_override); fi
XDG_CACHE_HOME=$scratch/cache whole_job from-wheel "${unprivileged[@]}" wheel/bin/hmmgenome
test -n "$(find cache -name '*.nbc')"
test -z "$(find wheel -name '*.nbc')"

python3 -m venv git
git/bin/pip install --quiet "git+file://$scratch/source"
whole_job from-git git/bin/hmmgenome

cmp from-{wheel,git}/ecoli/annotation.gff3
echo "Both installs did the whole job."
