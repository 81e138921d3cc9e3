// Runs in the browser: an MCP host on the SDK's own bridge, with the App in a sandboxed frame.

import type { CallToolRequest, CallToolResult } from "@modelcontextprotocol/client";
import { AppBridge, PostMessageTransport } from "@modelcontextprotocol/ext-apps/app-bridge";

declare global {
  interface Window {
    bridge: AppBridge;
    start(html: string): Promise<void>;
    callTool(params: CallToolRequest["params"]): Promise<CallToolResult>;
  }
}

window.start = async (html) => {
  const frame = document.createElement("iframe");
  frame.sandbox.add("allow-scripts");
  frame.style.cssText = "width: 100%; border: 0";
  document.body.style.margin = "0";
  document.body.append(frame);

  const bridge = new AppBridge(null, { name: "test", version: "1" }, { serverTools: {} });
  window.bridge = bridge;
  bridge.oncalltool = (params) => window.callTool(params);
  bridge.addEventListener("sizechange", ({ height }) => {
    frame.style.height = `${height}px`;
  });
  const ready = new Promise((resolve) => bridge.addEventListener("initialized", resolve));
  const view = frame.contentWindow as Window;
  await bridge.connect(new PostMessageTransport(view, view));
  // The policy that a host gives an App which asks for no more.
  const policy =
    "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:";
  const meta = `<meta http-equiv="Content-Security-Policy" content="${policy}">`;
  frame.srcdoc = html.replace("<head>", `<head>${meta}`);
  await ready;
};
