"""What the Snakemake workflow works out before any job runs: settings, samples and batches.

Importing this package needs no more than Snakemake itself brings, so that the jobs can run in a
conda environment of their own.
"""

from pathlib import Path

_HERE = Path(__file__).parent

WORKFLOW = _HERE / "workflow" if (_HERE / "workflow").is_dir() else _HERE.parents[1] / "workflow"
"""The folder of rules: inside this package once installed, and beside it in a checkout."""

LAUNCHER = _HERE / "launch.py"
