"""Times fuzzyext beside its peers: python benchmarks/run.py [SUITE ...] [--match TEXT].

A suite is a file bench_<name>.py whose `cases()` yields a `Case` to time, or a line to print.
"""

import argparse
from importlib import import_module
from pathlib import Path

import harness

import fuzzyext as fx


def main() -> None:
    suites = sorted(
        path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*")
    )
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="*", help=f"default: all of {', '.join(suites)}")
    parser.add_argument("--match", default="", help="only the cases whose name contains this")
    parser.add_argument("--seed", type=int, default=0, help="draws other inputs")
    arguments = parser.parse_args()
    harness.SEED = arguments.seed
    fx.show_config()
    for suite in arguments.suites or suites:
        print(
            f"\n### {suite}\n\n| Call | Ours | Fastest peer | Peer | Ratio | Goal |\n"
            + "|---" * 6
            + "|"
        )
        for case in import_module(f"bench_{suite}").cases():
            if isinstance(case, str):
                print(case, flush=True)
            elif arguments.match in case.name:
                print(harness.report(case), flush=True)


if __name__ == "__main__":
    main()
