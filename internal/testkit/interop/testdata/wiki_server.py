"""A tool server on the official Python SDK, over streamable HTTP on a free loopback port."""

import socket

import uvicorn
from mcp.server import MCPServer

server = MCPServer("wiki")


@server.tool()
def look_up(topic: str) -> str:
    """Look a topic up."""
    return f"All about {topic}."


with socket.create_server(("127.0.0.1", 0)) as listener:
    print(f"http://127.0.0.1:{listener.getsockname()[1]}", flush=True)
    uvicorn.Server(uvicorn.Config(server.streamable_http_app(), log_level="error")).run([listener])
