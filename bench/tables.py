"""Times queries on a large CSV file: through `crows serve`, and with Python's csv and sqlite3.

    python3 bench/tables.py CROWS_BINARY [ROWS]

It compares processor time, which a busy machine changes least, and so needs Linux.
"""

import csv
import glob
import io
import json
import os
import random
import socket
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
import urllib.request

QUERIES = [
    "SELECT region, count(*), round(sum(amount), 2) FROM sales GROUP BY region",
    "SELECT round(avg(amount), 2) FROM sales WHERE region = 'North' AND units > 5",
    "SELECT id, amount FROM sales ORDER BY amount DESC, id LIMIT 5",
]


def sales(rows: int) -> str:
    draw = random.Random(1)
    regions = ["North", "South", "East", "West"]
    return "id,day,region,units,amount\n" + "".join(
        f"{i},2025-{draw.randint(1, 12):02}-{draw.randint(1, 28):02},{draw.choice(regions)},{draw.randint(1, 20)},{draw.randint(100, 99999) / 100}\n" for i in range(rows))


def timed(clock, work):
    start = clock()
    result = work()
    return clock() - start, result


def measure(clock, first, run):
    """Gives the time of the first query, the median of each later one, and their rows."""
    load, _ = timed(clock, first)
    return [load] + [statistics.median(timed(clock, lambda: run(sql))[0] for _ in range(3)) for sql in QUERIES], [run(sql) for sql in QUERIES]


def with_python(text: str):
    db = sqlite3.connect(":memory:")

    def first():
        rows = csv.reader(io.StringIO(text))
        next(rows)
        db.execute("CREATE TABLE sales(id integer, day text, region text, units integer, amount real)")
        db.executemany("INSERT INTO sales VALUES (?, ?, ?, ?, ?)", rows)
        db.execute(QUERIES[0]).fetchall()

    return measure(time.process_time, first, lambda sql: [list(row) for row in db.execute(sql)])


def with_crows(binary: str, text: str):
    with tempfile.TemporaryDirectory() as home, socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        address = "127.0.0.1:%d" % probe.getsockname()[1]
        probe.close()
        env = {"CROWS_HOME": home, "HOME": home, "CROWS_TOKEN": "a-token-for-this-benchmark"}
        with open(f"{home}/sales.csv", "w") as file:
            file.write(text)
        for command in (["nest", "create", "n"], ["docs", "add", "--nest", "n", f"{home}/sales.csv"]):
            subprocess.run([binary, *command], env=env, check=True, capture_output=True)
        server = subprocess.Popen([binary, "serve", "--addr", address], env=env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)

        def run(sql):
            headers = {"Authorization": "Bearer " + env["CROWS_TOKEN"], "Content-Type": "application/json"}
            with urllib.request.urlopen(urllib.request.Request(f"http://{address}/api/v1/nests/n/query", json.dumps({"sql": sql}).encode(), headers)) as reply:
                return json.load(reply)["rows"]

        def clock():
            return sum(int(open(path).read().split()[0]) for path in glob.glob(f"/proc/{server.pid}/task/*/schedstat")) / 1e9

        try:
            while server.poll() is None:
                try:
                    run("SELECT 1")
                    break
                except urllib.error.URLError as error:
                    if isinstance(error, urllib.error.HTTPError):
                        raise
                    time.sleep(0.1)
            return measure(clock, lambda: run(QUERIES[0]), run)
        finally:
            server.terminate()
            server.wait()


def main():
    binary, rows = os.path.abspath(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else 500_000
    print("| Rows | System | First query | Later: groups | filter | largest |\n|---|---|---|---|---|---|")
    for size in (rows // 10, rows):
        text = sales(size)
        (theirs, wanted), (ours, got) = with_python(text), with_crows(binary, text)
        if got != wanted:
            sys.exit(f"Crows gave {got}, and Python {wanted}")
        for system, times in (("Python", theirs), ("Crows", ours)):
            print(f"| {size:,} | {system} | " + " | ".join(f"{1000 * t:.0f} ms" for t in times) + " |")


main()
