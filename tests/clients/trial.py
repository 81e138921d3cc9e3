"""Starts an API and a server on loopback, and runs the clients against them. `run` sets it up."""

import asyncio
import json
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from mcp import Client, StdioServerParameters

# The scenarios that need no tools of the suite's own, each with the versions that have it.
SCENARIOS = {
    "server-initialize": ["2025-06-18", "2025-11-25"],
    "ping": ["2025-06-18", "2025-11-25"],
    "tools-list": ["2025-06-18", "2025-11-25", "2026-07-28"],
    "dns-rebinding-protection": ["2025-11-25", "2026-07-28"],
    "http-header-validation": ["2026-07-28"],
}


class Api(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps({"path": self.path}).encode())

    def log_message(self, format: str, *args: object) -> None:
        pass


async def try_python_sdk(url: str, command: list[str]) -> None:
    servers: dict[str, str | StdioServerParameters] = {
        "stdio": StdioServerParameters(command=command[0], args=command[1:]),
        "http": url,
    }
    for transport, server in servers.items():
        for mode, version in (("legacy", "2025-11-25"), ("auto", "2026-07-28")):
            async with Client(server, mode=mode) as client:
                assert client.protocol_version == version
                assert [tool.name for tool in (await client.list_tools()).tools] == ["pets_get"]
                result = await client.call_tool("pets_get", {"name": "rex"})
                assert result.structured_content == {"result": {"path": "/pets/rex"}}
                assert (await client.call_tool("pets_get", {})).is_error
            print(f"ok  Python SDK, {transport}, {version}", flush=True)


def try_conformance(url: str) -> None:
    for scenario, versions in SCENARIOS.items():
        for version in versions:
            command = ["npx", "conformance", "server", "--url", url, "--scenario", scenario, "--spec-version", version]
            run = subprocess.run(command, capture_output=True, text=True, check=False)
            if run.returncode:
                sys.exit(run.stdout + run.stderr)
            passed = next(line for line in run.stdout.splitlines() if line.startswith("Passed"))
            print(f"ok  conformance {scenario}, {version}: {passed}", flush=True)


def main() -> None:
    api = ThreadingHTTPServer(("127.0.0.1", 0), Api)
    threading.Thread(target=api.serve_forever, daemon=True).start()
    serve = [sys.argv[1], "serve", "pets.yaml", "--output-schema", "--base-url", f"http://127.0.0.1:{api.server_port}"]
    with subprocess.Popen([*serve, "--http", "0"], stderr=subprocess.PIPE) as server:
        try:
            assert server.stderr
            url = json.loads(server.stderr.readline())["url"]
            threading.Thread(target=server.stderr.read, daemon=True).start()
            on_stdio = [*serve, "--log-level", "off"]
            subprocess.run(["node", "sdk.ts", url, *on_stdio], check=True)
            asyncio.run(try_python_sdk(url, on_stdio))
            try_conformance(url)
        finally:
            server.terminate()


if __name__ == "__main__":
    main()
