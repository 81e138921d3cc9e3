"""Times a script that does nothing, from the request to the result, beside a ping.

Usage: python3 benches/scripts.py target/release/mcpgen
"""

import json
import statistics
import subprocess
import sys
import time
from typing import Any

RUNS = 300


def main() -> None:
    command = [sys.argv[1], "serve", "specs/shop.yaml", "--code", "--mock", "--log-level", "off"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:

        def milliseconds(method: str, params: dict[str, Any]) -> float:
            assert server.stdin and server.stdout
            start = time.perf_counter()
            request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
            print(json.dumps(request), file=server.stdin, flush=True)
            assert not json.loads(server.stdout.readline())["result"].get("isError")
            return (time.perf_counter() - start) * 1000

        client = {"name": "bench", "version": "1"}
        milliseconds("initialize", {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client})
        script = {"name": "run_code", "arguments": {"code": "return 1"}}
        for name, method, params in [("ping", "ping", {}), ("script", "tools/call", script)]:
            times = sorted(milliseconds(method, params) for _ in range(RUNS))
            print(f"{name}: median {statistics.median(times):.1f} ms, fastest {times[0]:.1f} ms")


if __name__ == "__main__":
    main()
