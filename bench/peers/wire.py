"""A kept-alive HTTP/1.1 connection with next to no cost of its own.

The driver shares its cores with what it times. A full client would use more of them than Crows does.
"""

import asyncio
import json


class Connection:
    def __init__(self, port: int, token: str = "none") -> None:
        self.port = port
        self.headers = f"Host: 127.0.0.1:{port}\r\nAuthorization: Bearer {token}\r\nContent-Type: application/json\r\n"
        self.streams: tuple[asyncio.StreamReader, asyncio.StreamWriter] | None = None

    async def send(self, method: str, path: str, payload: object = None) -> str:
        self.streams = self.streams or await asyncio.open_connection("127.0.0.1", self.port)
        reader, writer = self.streams
        body = "" if payload is None else json.dumps(payload)
        writer.write(f"{method} {path} HTTP/1.1\r\n{self.headers}Content-Length: {len(body)}\r\n\r\n{body}".encode())

        head = (await reader.readuntil(b"\r\n\r\n")).lower()
        if length := head.partition(b"\r\ncontent-length:")[2]:
            reply = await reader.readexactly(int(length.split()[0]))
        else:
            reply, size = b"", 1
            while size:  # chunks, up to an empty one
                size = int(await reader.readline(), 16)
                reply += (await reader.readexactly(size + 2))[:-2]
        if not head.startswith(b"http/1.1 2"):
            raise RuntimeError(f"{method} {path}: {head.splitlines()[0].decode()} {reply.decode()}")
        return reply.decode()
