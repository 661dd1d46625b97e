"""Times one kind of work in one system, and leaves figures.json in the working folder.

It runs in that system's own Python, with the job as JSON in its one argument.
"""

import asyncio
import importlib
import json
import os
import resource
import statistics
import sys
import time
import traceback
from pathlib import Path
from typing import Any

from peers.wire import Connection
from peers.work import LENSES, Job, Run

strays: list[str] = []


def keep_to_loopback(event: str, args: tuple[Any, ...]) -> None:
    """Refuses any other host. It also takes note, since telemetry swallows its own errors."""
    if event == "socket.getaddrinfo":
        host = args[0]
    elif event == "socket.connect" and isinstance(args[1], tuple):
        host = args[1][0]
    else:
        return
    if host not in ("127.0.0.1", b"127.0.0.1"):
        strays.append(str(host))
        raise PermissionError(f"the benchmark contacts no host but 127.0.0.1, so not {host}")


def megabytes(max_rss: int) -> float:
    return max_rss * (1 if sys.platform == "darwin" else 1024) / 1e6


async def repeat(run: Run, answerers: tuple[str, ...], seconds: float, least: int) -> list[float]:
    """Gives the time of each run, having checked that the right agents answered it."""
    times: list[float] = []
    end = time.perf_counter() + seconds
    while len(times) < least or time.perf_counter() < end:
        began = time.perf_counter()
        text = await run()
        times.append(time.perf_counter() - began)
        if not all(f"{name} has answered" in text for name in answerers):
            raise RuntimeError(f"wanted answers from {answerers}, got {text!r}")
    return times


async def measure(job: Job) -> dict[str, float]:
    make = getattr(importlib.import_module(f"peers.with_{job.system.replace('-', '_')}"), job.work)
    answerers = LENSES if job.work == "conspiracy" else LENSES[:1]
    runs: list[Run] = await make(job)

    async def calls() -> int:
        return int(await Connection(job.model_port).send("GET", "/calls"))

    await repeat(runs[0], answerers, job.seconds / 8, 3)  # imports, caches and connections warm up
    before = await calls()
    alone = await repeat(runs[0], answerers, job.seconds / 2, 3)
    made = await calls() - before

    await asyncio.gather(*(repeat(run, answerers, 0, 1) for run in runs))
    began = time.perf_counter()
    crowd = await asyncio.gather(*(repeat(run, answerers, job.seconds, 1) for run in runs))
    elapsed = time.perf_counter() - began
    return {
        "calls": made / len(alone),
        "median_ms": 1000 * statistics.median(alone),
        "runs_alone": len(alone),
        "per_second": sum(map(len, crowd)) / elapsed,
        "runs_at_once": sum(map(len, crowd)),
        "peak_mb": megabytes(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss),
    }


async def main() -> None:
    sys.addaudithook(keep_to_loopback)
    figures = await measure(Job(**json.loads(sys.argv[1])))
    if strays:
        raise RuntimeError(f"it tried to reach {sorted(set(strays))}; switch that off in compare.QUIET")
    Path("figures.json").write_text(json.dumps(figures))


if __name__ == "__main__":
    try:
        asyncio.new_event_loop().run_until_complete(main())
    except Exception:
        traceback.print_exc()
        os._exit(1)
    os._exit(0)  # some peers leave threads that would keep the process alive
