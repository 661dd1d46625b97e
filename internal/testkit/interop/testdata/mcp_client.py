"""Prints what the official client makes of Crows. usage: mcp_client.py URL|BINARY TOKEN"""

import asyncio
import os
import sys

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client
from mcp.types import TextContent


def connect(target: str, token: str) -> Client:
    if target.startswith("http://"):
        http = httpx2.AsyncClient(headers={"Authorization": f"Bearer {token}"}, timeout=60)
        return Client(streamable_http_client(target, http_client=http))
    return Client(StdioServerParameters(command=target, args=["mcp"], env=dict(os.environ)))


def yes(fact: bool) -> str:
    return "yes" if fact else "no"


async def main() -> None:
    async with connect(*sys.argv[1:]) as client:
        thinking = asyncio.Event()

        async def on_progress(progress: float, total: float | None, message: str | None) -> None:
            if message == "Soot is thinking":
                thinking.set()

        async def call(name: str, **arguments: object) -> str:
            result = await client.call_tool(name, arguments, progress_callback=on_progress)
            return "error" if result.is_error else "".join(part.text for part in result.content if isinstance(part, TextContent))

        print("tools:", *sorted(tool.name for tool in (await client.list_tools()).tools))
        print("listed:", yes("Soot" in await call("list_crows")))
        print("ask:", (await call("ask", text="@Munin what is missing?")).splitlines()[-1])
        print("conspire:", (await call("conspire", text="@Munin @Rook well?", invited=2)).count("Walnuts."), "answers")
        print("search:", yes("what is missing?" in await call("search", query="missing")))
        print("unknown nest:", await call("ask", text="Hello", nest="nowhere"))

        lingering = asyncio.create_task(call("ask", text="@Soot linger"))
        await thinking.wait()
        print("progress: yes")
        lingering.cancel()
        async with asyncio.timeout(20):  # nothing tells a client when its cancellation has landed
            while "## Soot" not in await call("search", query="stopped"):
                await asyncio.sleep(0.05)
        print("cancelled: yes")


asyncio.run(main())
