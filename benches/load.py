"""Two replicas behind nginx, a test API that fails one GET in twenty, and a SIGTERM midway.

    python3 benches/load.py target/release/mcpgen [--calls 20000] [--concurrency 200] [--sign-on] [--calm]

It fails if a call is lost, a reply goes to the wrong caller, a POST is repeated or memory grows.
Everything is on loopback. It needs Linux and nginx.

With --sign-on the callers sign in, have three roles and reach the API by token exchange. The store
restarts and the issuer changes its key, and it also fails if the audit lacks a call. That needs
redis-server or valkey-server, and PyJWT with cryptography. With --calm nothing fails, stops or
changes, so that the CPU of a call can be compared.
"""

import argparse
import asyncio
import json
import os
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
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sign_on import Issuer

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

CONFIG = """
[callers]
issuer = "{issuer}"
resource = "{resource}"
store = "redis://127.0.0.1:{store}"
roles = [
  {{ claim = "groups", has = "admins" }},
  {{ claim = "groups", has = "staff", rate = "1000000/hour" }},
  {{ claim = "groups", has = "readers", profile = "reader", rate = "1000000/hour" }},
]

[profiles.reader]
read_only = true

[services.load]
identity = "exchange"
"""
GROUPS = ["admins", "staff", "readers"]

# nginx repeats a POST only if it could not connect, since `non_idempotent` is not set.
NGINX = """
daemon off;
master_process off;
pid nginx.pid;
events {{ worker_connections 2048; }}
http {{
    access_log off;
    client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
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

    is_calm: bool
    gets: int = 0
    failed: set[int] = field(default_factory=set)
    posts: Counter[int] = field(default_factory=Counter)

    def status_of(self, method: str, note: int) -> int:
        if method == "POST":
            self.posts[note] += 1
            return 200
        self.gets += 1
        # No call fails twice, or one in 160,000 would use up its retries by chance.
        if not self.is_calm and self.gets // 20 > len(self.failed) and note not in self.failed:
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
class Cluster:
    """The processes under test."""

    stack: ExitStack
    folder: Path
    issuer: "Issuer | None"
    port: int = 0
    store_port: int = 0
    store: subprocess.Popen[bytes] | None = None
    replicas: list[subprocess.Popen[bytes]] = field(default_factory=list)

    def start(self, binary: Path, api_port: int) -> None:
        (self.folder / "load.yaml").write_text(SPEC)
        serve = [str(binary), "serve", "load.yaml", "--base-url", f"http://127.0.0.1:{api_port}"]
        if self.issuer:
            self.store_port = free_port()
            self.start_store()
            config = CONFIG.format(issuer=self.issuer.url, resource=self.issuer.audience, store=self.store_port)
            (self.folder / "mcpgen.toml").write_text(config)
            os.environ.update(LOAD_USER_CLIENT_ID="load", MCPGEN_STORE_KEY=os.urandom(32).hex())
        serve += ["--audit", "audit.jsonl"] if self.issuer else ["--credential-header", "X-Api-Token"]
        ports = [free_port(), free_port()]
        self.replicas = [self.run([*serve, "--http", str(port)], port) for port in ports]
        self.port, servers = free_port(), " ".join(f"server 127.0.0.1:{port};" for port in ports)
        (self.folder / "nginx.conf").write_text(NGINX.format(servers=servers, port=self.port))
        nginx = shutil.which("nginx") or "/usr/sbin/nginx"
        self.run([nginx, "-p", str(self.folder), "-c", "nginx.conf", "-e", "stderr"], self.port)

    def start_store(self) -> None:
        program = shutil.which("redis-server") or "valkey-server"
        flags = ["--bind", "127.0.0.1", "--port", str(self.store_port), "--save", "", "--loglevel", "warning"]
        self.store = self.run([program, *flags], self.store_port)

    async def restart_store(self) -> None:
        assert self.store
        self.store.kill()
        await asyncio.sleep(0.5)
        await asyncio.to_thread(self.start_store)

    def run(self, command: list[str], port: int) -> subprocess.Popen[bytes]:
        return self.stack.enter_context(listening(command, port, self.folder / f"{port}.log"))

    def cpu_seconds(self) -> float:
        stats = (Path(f"/proc/{replica.pid}/stat").read_text().split() for replica in self.replicas)
        return sum(int(stat[13]) + int(stat[14]) for stat in stats) / os.sysconf("SC_CLK_TCK")


@dataclass
class Run:
    """The callers, and what they saw."""

    cluster: Cluster
    calls: int
    is_calm: bool
    seconds: list[float] = field(default_factory=list)
    lost: list[str] = field(default_factory=list)
    misdirected: int = 0
    put_off: int = 0
    made: Counter[tuple[str, str]] = field(default_factory=Counter)
    memory_kib: list[int] = field(default_factory=list)
    restart: asyncio.Task[None] | None = None

    async def caller(self, user: str, notes: Iterator[int]) -> None:
        connection, group = None, GROUPS[int(user) % len(GROUPS)]
        for note in notes:
            started = time.perf_counter()
            while True:
                connection = connection or await asyncio.open_connection("127.0.0.1", self.cluster.port)
                connection[1].write(self.request_for(user, group, note))
                reply = await Message.read(connection[0])
                if reply.headers.get("connection") == "close":
                    connection[1].close()
                    connection = None
                # While the store is down, a caller with a rate is told to try again.
                if group == "admins" or b"store cannot be reached" not in reply.body:
                    break
                self.put_off += 1
                await asyncio.sleep(0.2)
            self.seconds.append(time.perf_counter() - started)
            self.judge(reply, user, note)
            self.mark_progress()

    def request_for(self, user: str, group: str, note: int) -> bytes:
        issuer = self.cluster.issuer
        proof = f"Authorization: Bearer {issuer.token(user, group)}" if issuer else f"X-Api-Token: token-of-{user}"
        is_post = note % 4 == 0 and group != "readers"
        call = {"name": "load_write" if is_post else "load_read", "arguments": {"id": note}}
        body = json.dumps({"jsonrpc": "2.0", "id": note, "method": "tools/call", "params": call})
        return (
            "POST /mcp HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
            "Accept: application/json, text/event-stream\r\nMCP-Protocol-Version: 2025-11-25\r\n"
            f"{proof}\r\nContent-Length: {len(body)}\r\n\r\n{body}"
        ).encode()

    def judge(self, reply: Message, user: str, note: int) -> None:
        self.made[user, f"/notes/{note}"] += 1
        message = json.loads(reply.body) if reply.first_line[1] == "200" else {}
        if message.get("result", {}).get("isError", True):
            self.lost.append(f"{reply.first_line[1]} {reply.body[:200]!r}")
        elif (message["id"], json.loads(message["result"]["content"][0]["text"])) != (
            note,
            {"note": note, "user": user},
        ):
            self.misdirected += 1

    def mark_progress(self) -> None:
        done, cluster = len(self.seconds), self.cluster
        if done == self.calls // 2 and not self.is_calm:
            cluster.replicas[0].terminate()
        if cluster.issuer and not self.is_calm:
            if done == self.calls // 4:
                self.restart = asyncio.create_task(cluster.restart_store())
            if done == self.calls * 3 // 8:
                cluster.issuer.change_key()
        if done in [self.calls * quarter // 4 for quarter in range(1, 5)]:
            status = Path(f"/proc/{cluster.replicas[1].pid}/status").read_text()
            self.memory_kib.append(int(status.split("VmHWM:")[1].split()[0]))


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


@contextmanager
def listening(command: list[str], port: int, log: Path) -> Iterator[subprocess.Popen[bytes]]:
    with log.open("wb") as out, subprocess.Popen(command, cwd=log.parent, stdout=out, stderr=out) as process:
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


def report(run: Run, api: Api, elapsed: float, cpu: float) -> bool:
    repeated = sum(times > 1 for times in api.posts.values())
    if run.is_calm:
        run.cluster.replicas[0].terminate()
    stopped = run.cluster.replicas[0].wait(timeout=10)
    growth = run.memory_kib[-1] / run.memory_kib[-2]
    median, slow = (sorted(run.seconds)[int(run.calls * share)] * 1000 for share in (0.5, 0.99))
    print(f"{run.calls} calls in {elapsed:.1f} s; median {median:.0f} ms, 99th percentile {slow:.0f} ms")
    print(f"{cpu / run.calls * 1e6:.0f} µs of the replicas' CPU a call, so {run.calls / cpu:.0f} a second on a core")
    print(f"{len(api.failed)} of {api.gets} GETs failed and were retried; {len(api.posts)} POSTs")
    print(f"lost {len(run.lost)}, to the wrong caller {run.misdirected}, POSTs repeated {repeated}", *run.lost[:3])
    print(f"the stopped replica exited with {stopped}")
    print("peak memory of the other after each quarter, MiB:", *(f"{kib / 1024:.1f}" for kib in run.memory_kib))
    return not (run.lost or run.misdirected or repeated or stopped) and growth <= MAX_GROWTH


def report_audit(run: Run) -> bool:
    lines = [json.loads(line) for line in (run.cluster.folder / "audit.jsonl").read_text().splitlines()]
    made = Counter((line["caller"], line["path"]) for line in lines if line["outcome"] == "ok")
    refused = sum(line["outcome"] == "refused" for line in lines)
    print(f"{run.put_off} calls were refused while the store was down, and sent again")
    found, others = (made & run.made).total(), (made - run.made).total()
    print(f"the audit has {found} of the calls, {others} others, and {refused} refusals")
    return made == run.made and refused == run.put_off


async def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary", type=Path)
    parser.add_argument("--calls", type=int, default=20_000)
    parser.add_argument("--concurrency", type=int, default=200)
    parser.add_argument("--sign-on", action="store_true")
    parser.add_argument("--calm", action="store_true")
    args = parser.parse_args()
    api, issuer = Api(args.calm), None
    server = await asyncio.start_server(api.serve, "127.0.0.1", 0, backlog=1024)
    if args.sign_on:
        from sign_on import Issuer

        issuer = Issuer()
    with ExitStack() as stack:
        cluster = Cluster(stack, Path(stack.enter_context(tempfile.TemporaryDirectory())), issuer)
        cluster.start(args.binary.resolve(), server.sockets[0].getsockname()[1])
        run, notes = Run(cluster, args.calls, args.calm), iter(range(args.calls))
        started, cpu = time.perf_counter(), cluster.cpu_seconds()
        callers = (run.caller(f"{user % 1000:03}", notes) for user in range(args.concurrency))
        await asyncio.wait_for(asyncio.gather(*callers), TIME_LIMIT_S)
        is_sound = report(run, api, time.perf_counter() - started, cluster.cpu_seconds() - cpu)
        is_sound &= issuer is None or report_audit(run)
    await asyncio.sleep(0.1)  # The API's handlers end as they see their connections close.
    return is_sound


if __name__ == "__main__":
    sys.exit(0 if asyncio.run(main()) else 1)
