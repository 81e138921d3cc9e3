"""Has the official Python SDK answer confirmations, in both generations of the protocol."""

import asyncio
import json
import subprocess
import sys
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from mcp import Client, StdioServerParameters
from mcp.client import ClientRequestContext
from mcp.types import ElicitRequestParams, ElicitResult

SPEC = """
openapi: 3.1.0
info: { title: Pets, version: "1" }
paths: { /pets: { post: { operationId: add }, delete: { operationId: drop } } }
"""
SCRIPT = "await tools.pets_add(); await tools.pets_drop(); await tools.pets_drop(); return 1"
seen: list[str] = []


class Api(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        seen.append(self.command)
        self.send_response(204)
        self.end_headers()

    do_DELETE = do_POST

    def log_message(self, format: str, *args: object) -> None:
        pass


async def try_answers(server: str | StdioServerParameters, mode: str) -> None:
    answers = [False, True, True, True]

    async def user(context: ClientRequestContext, params: ElicitRequestParams) -> ElicitResult:
        assert "pets_drop" in params.message
        if answers.pop(0):
            return ElicitResult(action="accept", content={"confirm": True})
        return ElicitResult(action="decline")

    seen.clear()
    async with Client(server, mode=mode, elicitation_callback=user) as client:
        refused = await client.call_tool("pets_drop", {})
        assert refused.is_error and not seen
        if isinstance(server, str) and mode == "legacy":
            assert "cannot ask" in str(refused.content)
        else:
            assert not (await client.call_tool("pets_drop", {})).is_error
            assert not (await client.call_tool("run_code", {"code": SCRIPT})).is_error
            assert (seen, answers) == (["DELETE", "POST", "DELETE", "DELETE"], [])
        transport = "http" if isinstance(server, str) else "stdio"
        print(f"ok  confirmations, Python SDK, {transport}, {client.protocol_version}", flush=True)


def main(folder: Path) -> None:
    api = ThreadingHTTPServer(("127.0.0.1", 0), Api)
    threading.Thread(target=api.serve_forever, daemon=True).start()
    (folder / "pets.yaml").write_text(SPEC)
    (folder / "mcpgen.toml").write_text("[services.pets]\nspec = 'pets.yaml'\nconfirm = ['method:DELETE']")
    base_url = f"http://127.0.0.1:{api.server_port}"
    serve = ["serve", "--config", str(folder / "mcpgen.toml"), "--code", "--base-url", base_url]
    with subprocess.Popen([sys.argv[1], *serve, "--http", "0"], stderr=subprocess.PIPE) as server:
        try:
            assert server.stderr
            url = next(line["url"] for line in map(json.loads, server.stderr) if "url" in line)
            threading.Thread(target=server.stderr.read, daemon=True).start()
            on_stdio = StdioServerParameters(command=sys.argv[1], args=[*serve, "--log-level", "off"])
            for mode in ("legacy", "auto"):
                asyncio.run(try_answers(on_stdio, mode))
                asyncio.run(try_answers(url, mode))
        finally:
            server.terminate()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
