"""Two replicas behind nginx, a test API that fails one GET in twenty, and a SIGTERM midway.

    python3 benches/load.py target/release/mcpgen [--calls 20000] [--concurrency 200]

It fails if a call is lost, a reply goes to the wrong caller, a POST is repeated or memory grows.
Everything is on loopback. It needs Linux and nginx.
"""

import argparse
import asyncio
import json
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

TIME_LIMIT_S = 600
# How much the surviving replica may grow over the last quarter, when its load no longer changes.
MAX_GROWTH = 1.1

SPEC = """
openapi: 3.1.0
info: {title: Load, version: "1"}
security: [{user: []}]
components: {securitySchemes: {user: {type: http, scheme: bearer}}}
paths:
  /notes/{id}:
    parameters: [{name: id, in: path, required: true, schema: {type: integer}}]
    get: {operationId: read}
    post: {operationId: write}
"""

# nginx repeats a POST only if it could not connect, since `non_idempotent` is not set.
NGINX = """
daemon off;
master_process off;
pid nginx.pid;
events {{ worker_connections 2048; }}
http {{
    access_log off;
    upstream replicas {{ {servers} keepalive 64; }}
    server {{
        listen 127.0.0.1:{port};
        location / {{
            proxy_pass http://replicas;
            proxy_http_version 1.1;
            proxy_set_header Connection "";
            proxy_set_header Host $host;
        }}
    }}
}}
"""


@dataclass
class Message:
    """An HTTP request or response."""

    first_line: list[str]
    headers: dict[str, str]
    body: bytes

    @staticmethod
    async def read(reader: asyncio.StreamReader) -> "Message":
        first, *lines = (await reader.readuntil(b"\r\n\r\n")).decode().strip().split("\r\n")
        headers = {name.lower(): value for name, _, value in (line.partition(": ") for line in lines)}
        return Message(first.split(), headers, await reader.readexactly(int(headers.get("content-length", 0))))


@dataclass
class Api:
    """Says whose request it got, and counts the POSTs."""

    gets: int = 0
    failed: set[int] = field(default_factory=set)
    posts: Counter[int] = field(default_factory=Counter)

    def status_of(self, method: str, note: int) -> int:
        if method == "POST":
            self.posts[note] += 1
            return 200
        self.gets += 1
        # No call fails twice, or one in 160,000 would use up its retries by chance.
        if self.gets // 20 > len(self.failed) and note not in self.failed:
            self.failed.add(note)
            return 503
        return 200

    async def serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(asyncio.IncompleteReadError, ConnectionError):
            while True:
                request = await Message.read(reader)
                note = int(request.first_line[1].removeprefix("/notes/"))
                status = self.status_of(request.first_line[0], note)
                body = json.dumps({"note": note, "user": request.headers["authorization"][-3:]})
                writer.write(f"HTTP/1.1 {status} X\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode())
        writer.close()


@dataclass
class Run:
    """The callers, and what they saw."""

    port: int
    calls: int
    replicas: list[subprocess.Popen[bytes]]
    seconds: list[float] = field(default_factory=list)
    lost: list[str] = field(default_factory=list)
    misdirected: int = 0
    memory_kib: list[int] = field(default_factory=list)

    async def caller(self, user: str, notes: Iterator[int]) -> None:
        connection = None
        for note in notes:
            connection = connection or await asyncio.open_connection("127.0.0.1", self.port)
            started = time.perf_counter()
            connection[1].write(request_for(user, note))
            reply = await Message.read(connection[0])
            self.seconds.append(time.perf_counter() - started)
            self.judge(reply, user, note)
            self.mark_progress()
            if reply.headers.get("connection") == "close":
                connection[1].close()
                connection = None

    def judge(self, reply: Message, user: str, note: int) -> None:
        message = json.loads(reply.body) if reply.first_line[1] == "200" else {}
        if message.get("result", {}).get("isError", True):
            self.lost.append(f"{reply.first_line[1]} {reply.body[:200]!r}")
        elif (message["id"], json.loads(message["result"]["content"][0]["text"])) != (
            note,
            {"note": note, "user": user},
        ):
            self.misdirected += 1

    def mark_progress(self) -> None:
        done = len(self.seconds)
        if done == self.calls // 2:
            self.replicas[0].terminate()
        if done in [self.calls * quarter // 4 for quarter in range(1, 5)]:
            status = Path(f"/proc/{self.replicas[1].pid}/status").read_text()
            self.memory_kib.append(int(status.split("VmHWM:")[1].split()[0]))


def is_post(note: int) -> bool:
    return note % 4 == 0


def request_for(user: str, note: int) -> bytes:
    call = {"name": "load_write" if is_post(note) else "load_read", "arguments": {"id": note}}
    body = json.dumps({"jsonrpc": "2.0", "id": note, "method": "tools/call", "params": call})
    return (
        "POST /mcp HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
        "Accept: application/json, text/event-stream\r\nMCP-Protocol-Version: 2025-11-25\r\n"
        f"X-Api-Token: token-of-{user}\r\nContent-Length: {len(body)}\r\n\r\n{body}"
    ).encode()


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


@contextmanager
def listening(command: list[str], port: int, log: Path) -> Iterator[subprocess.Popen[bytes]]:
    with log.open("wb") as errors, subprocess.Popen(command, cwd=log.parent, stderr=errors) as process:
        try:
            while process.poll() is None:
                with suppress(ConnectionRefusedError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.05)
            else:
                sys.exit(f"{command[0]} did not start: {log.read_text()}")
            yield process
        finally:
            process.kill()


def start_cluster(stack: ExitStack, binary: Path, api_port: int) -> tuple[int, list[subprocess.Popen[bytes]]]:
    folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
    (folder / "load.yaml").write_text(SPEC)
    serve = [str(binary), "serve", "load.yaml", "--base-url", f"http://127.0.0.1:{api_port}"]
    serve += ["--credential-header", "X-Api-Token"]
    replicas, servers = [], ""
    for name in ("first", "second"):
        port = free_port()
        replicas.append(stack.enter_context(listening([*serve, "--http", str(port)], port, folder / f"{name}.log")))
        servers += f"server 127.0.0.1:{port}; "
    port = free_port()
    (folder / "nginx.conf").write_text(NGINX.format(servers=servers, port=port))
    nginx = [shutil.which("nginx") or "/usr/sbin/nginx", "-p", str(folder), "-c", "nginx.conf", "-e", "stderr"]
    stack.enter_context(listening(nginx, port, folder / "nginx.log"))
    return port, replicas


def report(run: Run, api: Api, elapsed: float) -> bool:
    repeated = sum(times > 1 for times in api.posts.values())
    stopped = run.replicas[0].wait(timeout=10)
    growth = run.memory_kib[-1] / run.memory_kib[-2]
    median, slow = (sorted(run.seconds)[int(run.calls * share)] * 1000 for share in (0.5, 0.99))
    print(f"{run.calls} calls in {elapsed:.1f} s; median {median:.0f} ms, 99th percentile {slow:.0f} ms")
    print(f"{len(api.failed)} of {api.gets} GETs failed and were retried; {len(api.posts)} POSTs")
    print(f"lost {len(run.lost)}, to the wrong caller {run.misdirected}, POSTs repeated {repeated}", *run.lost[:3])
    print(f"the stopped replica exited with {stopped}")
    print("peak memory of the other after each quarter, MiB:", *(f"{kib / 1024:.1f}" for kib in run.memory_kib))
    return not (run.lost or run.misdirected or repeated or stopped) and growth <= MAX_GROWTH


async def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary", type=Path)
    parser.add_argument("--calls", type=int, default=20_000)
    parser.add_argument("--concurrency", type=int, default=200)
    args, api = parser.parse_args(), Api()
    server = await asyncio.start_server(api.serve, "127.0.0.1", 0, backlog=1024)
    with ExitStack() as stack:
        port, replicas = start_cluster(stack, args.binary.resolve(), server.sockets[0].getsockname()[1])
        run, notes, started = Run(port, args.calls, replicas), iter(range(args.calls)), time.perf_counter()
        callers = (run.caller(f"{user % 1000:03}", notes) for user in range(args.concurrency))
        await asyncio.wait_for(asyncio.gather(*callers), TIME_LIMIT_S)
        is_sound = report(run, api, time.perf_counter() - started)
    await asyncio.sleep(0.1)  # The API's handlers end as they see their connections close.
    return is_sound


if __name__ == "__main__":
    sys.exit(0 if asyncio.run(main()) else 1)
