"""Tries a server with the official A2A client, Prometheus, and OpenTelemetry's own decoder of spans."""

import asyncio
import json
import os
import socket
import subprocess
import sys
import threading
import time
from contextlib import suppress
from http.server import ThreadingHTTPServer
from pathlib import Path

import httpx
from a2a import types
from a2a.client import ClientConfig, create_client
from google.protobuf.json_format import MessageToDict, ParseDict
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from opentelemetry.proto.trace.v1.trace_pb2 import Span
from trial import Api

SPANS: list[Span] = []


class ApiAndCollector(Api):
    def do_POST(self) -> None:
        export = ExportTraceServiceRequest.FromString(self.rfile.read(int(self.headers["content-length"])))
        SPANS.extend(export.resource_spans[0].scope_spans[0].spans)
        self.send_response(200)
        self.end_headers()


async def try_a2a(origin: str) -> None:
    async with httpx.AsyncClient(headers={"Authorization": "Bearer door"}) as http:
        client = await create_client(origin, ClientConfig(httpx_client=http))

        async def send(part: dict[str, object], task_id: str = "") -> types.Task:
            message = {"messageId": "m", "role": "ROLE_USER", "parts": [part], "taskId": task_id}
            request = ParseDict({"message": message}, types.SendMessageRequest())
            return [reply.task async for reply in client.send_message(request)][-1]

        assert (await client.get_extended_agent_card(types.GetExtendedAgentCardRequest())).skills
        asked = await send({"text": "get a pet"})
        assert asked.status.state == types.TaskState.TASK_STATE_INPUT_REQUIRED
        tool = MessageToDict(asked.status.message.parts[1].data)["tools"][0]["name"]
        done = await send({"data": {"tool": tool, "arguments": {"name": "rex"}}}, asked.id)
        assert json.loads(done.artifacts[0].parts[0].text) == {"path": "/pets/rex"}
        assert await client.get_task(types.GetTaskRequest(id=asked.id)) == done
        cancelled = await client.cancel_task(types.CancelTaskRequest(id=(await send({"text": "pets"})).id))
        assert cancelled.status.state == types.TaskState.TASK_STATE_CANCELED
    print("ok  A2A SDK: card, send, get and cancel", flush=True)


def try_prometheus(target: str) -> None:
    job = {"job_name": "mcpgen", "scrape_interval": "1s", "static_configs": [{"targets": [target]}]}
    Path("prometheus.yml").write_text(json.dumps({"scrape_configs": [job]}))
    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = f"127.0.0.1:{probe.getsockname()[1]}"
    flags = ["--config.file=prometheus.yml", "--storage.tsdb.path=data", f"--web.listen-address={address}"]
    with subprocess.Popen(["prometheus", *flags, "--log.level=error"]) as prometheus:
        query, found = 'mcpgen_calls_total{tool="pets_get"} + on() mcpgen_call_duration_seconds_count', []
        for _ in range(60):
            time.sleep(0.5)
            with suppress(httpx.HTTPError, ValueError):
                answer = httpx.get(f"http://{address}/api/v1/query", params={"query": query})
                if found := answer.json()["data"]["result"]:
                    break
        prometheus.terminate()
    assert [series["value"][1] for series in found] == ["2"], found
    print("ok  Prometheus", flush=True)


def main() -> None:
    api = ThreadingHTTPServer(("127.0.0.1", 0), ApiAndCollector)
    threading.Thread(target=api.serve_forever, daemon=True).start()
    url = f"http://127.0.0.1:{api.server_port}"
    serve = [sys.argv[1], "serve", "pets.yaml", "--base-url", url, "--http", "0", "--a2a", "--metrics", "0"]
    env = {**os.environ, "MCPGEN_HTTP_TOKEN": "door", "OTEL_EXPORTER_OTLP_ENDPOINT": url}
    with subprocess.Popen(serve, stderr=subprocess.PIPE, env=env) as server:
        try:
            assert server.stderr
            metrics, mcp = (json.loads(server.stderr.readline())["url"].split("/")[2] for _ in range(2))
            asyncio.run(try_a2a(f"http://{mcp}"))
            try_prometheus(metrics)
        finally:
            server.terminate()
    request, call = SPANS
    assert (call.name, call.kind) == ("tools/call pets_get", Span.SPAN_KIND_SERVER)
    assert (request.name, request.kind) == ("GET", Span.SPAN_KIND_CLIENT)
    assert (request.trace_id, request.parent_span_id) == (call.trace_id, call.span_id)
    assert {pair.key: pair.value.int_value for pair in request.attributes}["http.response.status_code"] == 200
    print("ok  spans, by opentelemetry-proto")


if __name__ == "__main__":
    main()
