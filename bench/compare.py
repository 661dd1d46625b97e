"""Installs the peers, starts the model and Crows, and has drive.py time each system in turn."""

import json
import os
import platform
import secrets
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from drive import megabytes

BENCH = Path(__file__).resolve().parent
ROOT = BENCH.parent
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "crows-bench"

SYSTEMS = {
    "floor": "Bare model calls",
    "crows": "Crows, over HTTP",
    "openai-agents": "OpenAI Agents SDK",
    "autogen": "AutoGen",
    "langgraph": "LangGraph with SQLite",
    "crewai": "CrewAI",
}
WORKS = {"relay": SYSTEMS, "conspiracy": SYSTEMS, "workflow": ("floor", "crows", "langgraph")}

# The peers get these and nothing else of the caller's: no keys, proxies or tracing settings.
QUIET = {
    "CREWAI_DISABLE_TELEMETRY": "true",
    "CREWAI_DISABLE_TRACKING": "true",
    "CREWAI_DISABLE_VERSION_CHECK": "true",
    "CREWAI_TRACING_ENABLED": "false",
    "ANONYMIZED_TELEMETRY": "false",
    "LANGSMITH_TRACING": "false",
    "OPENAI_AGENTS_DISABLE_TRACING": "true",
    "OTEL_SDK_DISABLED": "true",
    "PYTHONDONTWRITEBYTECODE": "1",
}

Row = dict[str, Any]


class Failure(Exception):
    """A system could not be measured."""


def run(chosen: list[str], works: list[str], seconds: float, at_once: int) -> dict[str, Any]:
    systems = [system for system in SYSTEMS if system in chosen or system == "floor"]
    pythons = {system: install(system) for system in systems}
    rows: list[Row] = []
    with tempfile.TemporaryDirectory(prefix="crows-bench-") as scratch:
        model = build("./bench/model", Path(scratch))
        crows = (os.environ.get("CROWS_BIN") or build("./cmd/crows", Path(scratch))) if "crows" in systems else ""
        with subprocess.Popen([model], stdout=subprocess.PIPE, text=True) as server:
            try:
                assert server.stdout
                port = int(server.stdout.readline())
                for work in works:
                    for system in (system for system in systems if system in WORKS[work]):
                        print(f"Timing a {work}: {SYSTEMS[system]}", file=sys.stderr)
                        job = {"system": system, "work": work, "model_port": port, "seconds": seconds, "at_once": at_once}
                        rows.append(measure(job, pythons[system], crows))
            finally:
                server.kill()
    floors = {row["work"]: row["median_ms"] for row in rows if row["system"] == "floor"}
    for row in rows:
        row["added_ms"] = row["median_ms"] - floors[row["work"]]
    return {
        "machine": f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}",
        "versions": {system: pins(system).read_text().split() for system in systems if pins(system).exists()},
        "seconds": seconds,
        "at_once": at_once,
        "rows": rows,
    }


def pins(system: str) -> Path:
    return BENCH / "peers" / f"{system}.txt"


def install(system: str) -> str:
    """Gives the Python to run a system with. Each peer has its own, since their needs clash."""
    if not pins(system).exists():
        return sys.executable
    folder, wanted = CACHE / system, pins(system).read_text()
    python, installed = str(folder / "bin" / "python"), folder / "installed.txt"
    if not installed.exists() or installed.read_text() != wanted:
        print(f"Installing {SYSTEMS[system]} into {folder}", file=sys.stderr)
        subprocess.run([sys.executable, "-m", "venv", "--clear", folder], check=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "-r", pins(system)], check=True)
        installed.write_text(wanted)
    return python


def build(package: str, folder: Path) -> str:
    program = str(folder / Path(package).name)
    subprocess.run(["go", "build", "-o", program, package], cwd=ROOT, check=True)
    return program


def measure(job: dict[str, Any], python: str, crows: str) -> Row:
    row: Row = {"system": job["system"], "title": SYSTEMS[job["system"]], "work": job["work"]}
    # Stores go in the cache, not in the temporary folder, which may be memory and make fsync free.
    CACHE.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="run-", dir=CACHE) as home, ExitStack() as stack:
        if job["system"] == "crows":
            job = job | stack.enter_context(serving(crows, home, job, row))
        driver = subprocess.run(
            [python, BENCH / "drive.py", json.dumps(job)],
            cwd=home, env=QUIET | {"HOME": home, "PATH": os.defpath}, stdin=subprocess.DEVNULL, capture_output=True, text=True,
        )
        if driver.returncode != 0:
            raise Failure(f"{row['title']} failed:\n{driver.stderr[-3000:]}")
        row.update(json.loads((Path(home) / "figures.json").read_text()))
    return row


@contextmanager
def serving(program: str, home: str, job: dict[str, Any], row: Row) -> Iterator[dict[str, Any]]:
    """Runs `crows serve`, and puts its peak memory in the row in place of the driver's."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    token = secrets.token_hex(24)
    env = {
        "CROWS_HOME": f"{home}/crows",
        "CROWS_ADDR": f"127.0.0.1:{port}",
        "CROWS_TOKEN": token,
        "CROWS_BASE_URL": f"http://127.0.0.1:{job['model_port']}/v1",
        "CROWS_MODEL": "Quill",
        "CROWS_MAX_CROWS_IN_FLIGHT": str(3 * job["at_once"]),  # the peers have no limit
    }
    log = Path(home) / "serve.log"
    with log.open("w") as output:
        server = subprocess.Popen([program, "serve"], env=env, stdin=subprocess.DEVNULL, stdout=output, stderr=output)
    try:
        deadline = time.monotonic() + 60
        while not listening(port):
            if server.poll() is not None or time.monotonic() > deadline:
                raise Failure(f"crows serve did not start:\n{log.read_text()}")
            time.sleep(0.05)
        yield {"crows_port": port, "token": token}
    finally:
        if server.poll() is None:
            server.terminate()
            row["peak_mb"] = megabytes(os.wait4(server.pid, 0)[2].ru_maxrss)


def listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
