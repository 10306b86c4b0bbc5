"""The share of a call that more cores cannot shorten, phase by phase.

The work is divided for many threads, but one thread does it all and times each task. What is
serial is the time outside the tasks, and the longest task of each job.
"""

import sys
import time
from collections import Counter
from contextlib import ExitStack
from functools import partial
from unittest.mock import patch

from harness import Usage, duration, points

import fuzzyext as fx
from _fuzzyext.runtime.threads import time_tasks

THREADS = 32
PHASES = {
    "Index": "Index",
    "Row maxima": "farthest",
    "Seeds": "seed_links",
    "Forest": "Forest",
    "Band": "search_band",
    "Components": "strongly_connect",
    "Merges": "merge_list",
}


class Stopwatch:
    def __init__(self):
        self.jobs, self.whole, self.serial = [], Counter(), Counter()

    def time(self, phase, function, *args, **options):
        first, start = len(self.jobs), time.process_time()
        result = function(*args, **options)
        seconds = time.process_time() - start
        self.whole[phase] += seconds
        self.serial[phase] += seconds - sum(total - longest for total, longest in self.jobs[first:])
        return result


def _shares(name, n, features, **options):
    X, call, watch = points("gaussian", n, features), getattr(fx, name), Stopwatch()
    call(X, **options)  # loads what the call needs
    modules = [module for path, module in sys.modules.items() if "._compiled." in path]
    with ExitStack() as stack:
        for phase, function in PHASES.items():
            for module in (module for module in modules if function in vars(module)):
                timed = partial(watch.time, phase, getattr(module, function))
                stack.enter_context(patch.object(module, function, timed))
        time_tasks(watch.jobs)
        stack.callback(time_tasks, None)
        watch.time("all", call, X, n_jobs=THREADS, **options)
    serial = [watch.serial[phase] for phase in PHASES]
    serial += [watch.serial["all"] - sum(serial), watch.serial["all"]]
    serial += [watch.whole["all"] - sum(total for total, _ in watch.jobs)]
    return [duration(watch.whole["all"]), *(f"{part / watch.whole['all']:.1%}" for part in serial)]


def _crowding(name, n, features):
    X, seconds = points("gaussian", n, features), {2: [], THREADS: []}
    for n_jobs in [*seconds] * 3:
        start = time.process_time()
        getattr(fx, name)(X, n_jobs=n_jobs)
        seconds[n_jobs].append(time.process_time() - start)
    few, many = map(min, seconds.values())
    return [duration(few), duration(many), f"{many / few:.2f}"]


def cases():
    columns = ("Serial share of", "Work", *PHASES, "Other", "All", "Outside tasks")
    calls = "cluster", "partition"
    for name in calls:
        yield Usage(f"`{name}` 1,000,000 x 2", columns, partial(_shares, name, 1_000_000, 2))
    for label, size, options in [
        ("1,000,000 x 2, global", (1_000_000, 2), {"method": "global"}),
        ("200,000 x 5", (200_000, 5), {}),
    ]:
        yield Usage(f"`cluster` {label}", columns, partial(_shares, "cluster", *size, **options))
    columns = ("Processor time of", "2 threads", f"{THREADS} threads", "Ratio")
    for name in calls:
        yield Usage(f"`{name}` 1,000,000 x 2, crowded", columns, partial(_crowding, name, 10**6, 2))
