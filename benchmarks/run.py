"""Times fuzzyext beside its peers: python benchmarks/run.py [SUITE ...] [--match TEXT].

A suite is a file bench_<name>.py. Its `cases()` yields each `Case` or `Usage` to measure.
"""

import argparse
from importlib import import_module
from pathlib import Path

import harness

import fuzzyext as fx


def run(suite: str, match: str) -> None:
    print(f"\n### {suite}")
    columns = None
    for case in import_module(f"bench_{suite}").cases():
        if match in case.name:
            if case.columns != columns:
                columns = case.columns
                print(f"\n{harness.row(*columns)}\n{'|---' * len(columns)}|")
            print(harness.row(case.name, *case.measure()), flush=True)


def main() -> None:
    files = Path(__file__).parent.glob("bench_*")
    suites = sorted(path.stem.removeprefix("bench_") for path in files)
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="*", help=f"default: all of {', '.join(suites)}")
    parser.add_argument("--match", default="", help="only the cases whose name contains this")
    parser.add_argument("--seed", type=int, default=0, help="draws other inputs")
    arguments = parser.parse_args()
    harness.set_seed(arguments.seed)
    fx.show_config()
    for suite in arguments.suites or suites:
        run(suite, arguments.match)


if __name__ == "__main__":
    main()
