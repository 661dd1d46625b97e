"""The real binary over HTTP, with every step on disk. Each caller has a nest."""

from functools import partial

from .wire import Connection
from .work import LAYERS, LENSES, PROMPTS, QUESTION, REQUEST, TASK, Job, Run


async def posting(job: Job, post: dict[str, object]) -> list[Run]:
    owner = Connection(job.crows_port, job.token)
    for name, prompt in PROMPTS.items():
        await owner.send("PUT", f"/api/v1/crows/{name}", {"prompt": prompt, "model": name})
    runs: list[Run] = []
    for n in range(job.at_once):
        await owner.send("POST", "/api/v1/nests", {"name": f"caller-{n}", "members": LENSES})
        caller = Connection(job.crows_port, job.token)
        runs.append(partial(caller.send, "POST", f"/api/v1/nests/caller-{n}/messages?wait=60s", {**post, "fresh": True}))
    return runs


async def relay(job: Job) -> list[Run]:
    return await posting(job, {"body": REQUEST})


async def conspiracy(job: Job) -> list[Run]:
    return await posting(job, {"body": QUESTION, "mode": "conspiracy"})


async def workflow(job: Job) -> list[Run]:
    steps = [{"id": step, "crow": "Hugin", "task": TASK, "after": before} for before, layer in zip([[], *LAYERS], LAYERS) for step in layer]
    return await posting(job, {"body": REQUEST, "steps": steps})
