"""Run the benchmarks of some areas, or of all, and print their figures as Markdown."""

import argparse
import pkgutil
import subprocess
import sys
from pathlib import Path


def main() -> None:
    modules = pkgutil.iter_modules([str(Path(__file__).parent)])
    known = [m.name for m in modules if m.name != "common" and not m.name.startswith("_")]
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("data", type=Path, help="the benchmark data folder")
    parser.add_argument("areas", nargs="*", metavar="AREA", help=f"any of: {', '.join(known)}")
    arguments = parser.parse_args()
    for area in set(arguments.areas) - set(known):
        parser.error(f"no area {area!r}; choose from {', '.join(known)}")

    failed = []
    for area in arguments.areas or known:
        print(f"\n## {area}", flush=True)
        # A process each, so that no area is timed with another's memory and warm kernels.
        if subprocess.run([sys.executable, "-m", f"benchmarks.{area}", arguments.data]).returncode:
            failed.append(area)
    if failed:
        sys.exit(f"Failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
