"""Tries progress, cancellation and tasks against an API of slow jobs on loopback. `run` sets it up."""

import asyncio
import contextlib
import json
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from mcp import Client, StdioServerParameters


class Api(BaseHTTPRequestHandler):
    """A job's URL holds the time at which it ends."""

    polls = 0

    def do_POST(self) -> None:
        self.answer(202, {}, f"/ends/{time.time() + int(self.path.split('/')[-1])}")

    def do_GET(self) -> None:
        if self.path == "/polls":
            return self.answer(200, Api.polls)
        Api.polls += 1
        self.answer(200, {"status": "done" if time.time() > float(self.path.split("/")[-1]) else "running"})

    def answer(self, status: int, body: object, job: str | None = None) -> None:
        self.send_response(status)
        self.send_header("Retry-After", "0")
        if job:
            self.send_header("Location", job)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, format: str, *args: object) -> None:
        pass


async def use(client: Client) -> None:
    heard: list[str | None] = []

    async def listen(progress: float, total: float | None, message: str | None) -> None:
        heard.append(message)

    result = await client.call_tool("jobs_start", {"seconds": 1, "_wait": 600}, progress_callback=listen)
    assert "done" in result.model_dump_json() and "for the job" in str(heard[0])
    with contextlib.suppress(TimeoutError):
        await asyncio.wait_for(client.call_tool("jobs_start", {"seconds": 600, "_wait": 600}), 0.5)
    await asyncio.sleep(1.5)
    before = Api.polls
    await asyncio.sleep(1.5)
    assert Api.polls == before


async def try_python_sdk(url: str, command: list[str]) -> None:
    servers: dict[str, str | StdioServerParameters] = {
        "stdio": StdioServerParameters(command=command[0], args=command[1:]),
        "http": url,
    }
    for transport, server in servers.items():
        for mode in ("legacy", "auto"):
            async with Client(server, mode=mode) as client:
                await use(client)
                print(f"ok  Python SDK, {transport}, {client.protocol_version}: progress, cancellation", flush=True)


def main() -> None:
    api = ThreadingHTTPServer(("127.0.0.1", 0), Api)
    threading.Thread(target=api.serve_forever, daemon=True).start()
    serve = [sys.argv[1], "serve", "jobs.yaml", "--base-url", f"http://127.0.0.1:{api.server_port}"]
    with subprocess.Popen([*serve, "--http", "0"], stderr=subprocess.PIPE, text=True) as server:
        try:
            assert server.stderr
            url = next(line["url"] for line in map(json.loads, server.stderr) if "url" in line)
            threading.Thread(target=server.stderr.read, daemon=True).start()
            on_stdio = [*serve, "--log-level", "off"]
            subprocess.run(["node", "jobs.ts", url, *on_stdio], check=True)
            asyncio.run(try_python_sdk(url, on_stdio))
        finally:
            server.terminate()


if __name__ == "__main__":
    main()
