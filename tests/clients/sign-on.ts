// Takes the official client from a server's bare URL, through `oidc-provider`, to a call as its user.
// The provider also guards the API, at which the user then connects an account. Argument: the program.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { createInterface } from "node:readline";

import { Client, type OAuthClientProvider, StreamableHTTPClientTransport, UnauthorizedError } from "@modelcontextprotocol/client";
import Provider from "oidc-provider";

type Format = "jwt" | "opaque";
const CALLBACK = "http://127.0.0.1:9/callback";

async function listen(server: Server): Promise<number> {
  await once(server.listen(0, "127.0.0.1"), "listening");
  return (server.address() as AddressInfo).port;
}

/** The issuer, with a user who agrees to all, and under /pets an API that says who called. */
async function startIssuer(origin: string, format: Format): Promise<[string, Server]> {
  const server = createServer();
  const url = `http://127.0.0.1:${await listen(server)}`;
  const client = (id: string, path: string) => ({ client_id: id, client_secret: `${id}-secret`, redirect_uris: [origin + path] });
  const provider = new Provider(url, {
    clients: [client("server", "/connect/callback"), client("pets", "/connect/callback/pets")],
    scopes: ["openid", "offline_access", "profile", "mcp"],
    extraTokenClaims: () => ({ groups: ["staff"] }),
    features: {
      devInteractions: { enabled: false },
      registration: { enabled: true },
      introspection: { enabled: true },
      resourceIndicators: { getResourceServerInfo: () => ({ scope: "mcp", accessTokenFormat: format }) },
    },
  });
  const callback = provider.callback();
  server.on("request", async (request, response) => {
    if (request.url?.startsWith("/pets/")) {
      const token = await provider.AccessToken.find(request.headers.authorization?.slice(7) ?? "");
      response.end(`${token?.accountId} by ${token?.clientId}`);
    } else if (request.url?.startsWith("/interaction/")) {
      const { params } = await provider.interactionDetails(request, response);
      const accountId = String(request.headers["x-user"]);
      const grant = new provider.Grant({ accountId, clientId: String(params.client_id) });
      grant.addOIDCScope("openid profile mcp");
      grant.addResourceScope(`${origin}/mcp`, "mcp");
      await provider.interactionFinished(request, response, { login: { accountId }, consent: { grantId: await grant.save() } });
    } else {
      await callback(request, response);
    }
  });
  return [url, server];
}

/** Follows redirects with cookies, and gives the last page, or the URL of the client's callback. */
async function browse(url: string, user: string): Promise<string> {
  const cookies = new Map<string, string>();
  while (!url.startsWith(CALLBACK)) {
    const response = await fetch(url, { redirect: "manual", headers: { "x-user": user, cookie: [...cookies.values()].join("; ") } });
    response.headers.getSetCookie().forEach((line) => cookies.set(line.split("=")[0], line.split(";")[0]));
    const location = response.headers.get("location");
    if (!location) return response.text();
    url = new URL(location, url).href;
  }
  return url;
}

async function signIn(url: URL, client: () => Client): Promise<Client> {
  const kept: Record<string, any> = {};
  const authProvider: OAuthClientProvider = {
    redirectUrl: CALLBACK,
    clientMetadata: { redirect_uris: [CALLBACK], token_endpoint_auth_method: "none" },
    clientInformation: () => kept.client,
    saveClientInformation: (value) => void (kept.client = value),
    tokens: () => kept.tokens,
    saveTokens: (value) => void (kept.tokens = value),
    codeVerifier: () => kept.verifier,
    saveCodeVerifier: (value) => void (kept.verifier = value),
    discoveryState: () => kept.discovery,
    saveDiscoveryState: (value) => void (kept.discovery = value),
    redirectToAuthorization: async (page) => void (kept.answer = await browse(page.href, "ada")),
  };
  const transport = new StreamableHTTPClientTransport(url, { authProvider });
  await assert.rejects(client().connect(transport), UnauthorizedError);
  await transport.finishAuth(new URL(kept.answer).searchParams);
  const signedIn = client();
  await signedIn.connect(new StreamableHTTPClientTransport(url, { authProvider }));
  return signedIn;
}

for (const format of ["jwt", "opaque"] as const) {
  const probe = createServer();
  const port = await listen(probe);
  probe.close();
  const origin = `http://127.0.0.1:${port}`;
  const [issuer, issuing] = await startIssuer(origin, format);
  writeFileSync("team.toml", `
    [callers]
    issuer = "${issuer}"
    resource = "${origin}/mcp"
    scopes = ["mcp"]
    roles = [{ claim = "groups", has = "staff" }]

    [services.pets]
    base_url = "${issuer}"
    identity = "connect"
    oauth = { issuer = "${issuer}", client_id = "pets", scopes = ["openid"] }
  `);
  const env = { MCPGEN_CLIENT_ID: "server", MCPGEN_CLIENT_SECRET: "server-secret", PETS_OAUTH_CLIENT_SECRET: "pets-secret" };
  const server = spawn(process.argv[2], ["serve", "pets.yaml", "--config", "team.toml", "--http", String(port)], { env });
  try {
    for await (const line of createInterface(server.stderr)) if (line.includes("serving")) break;
    const client = await signIn(new URL(`${origin}/mcp`), () => {
      const options = { versionNegotiation: { mode: "auto" }, capabilities: { elicitation: { url: {} } } } as const;
      return new Client({ name: "trial", version: "1" }, options);
    });
    client.setRequestHandler("elicitation/create", async ({ params }) => {
      assert(params.mode === "url");
      assert.match(await browse(params.url, "eve"), /made for someone else/);
      assert.match(await browse(params.url, "ada"), /is connected/);
      return { action: "accept" };
    });
    const result = await client.callTool({ name: "pets_get", arguments: { name: "rex" } });
    assert.deepEqual(result.content, [{ type: "text", text: "ada by pets" }]);
    await client.close();
    console.log(`ok  TypeScript SDK 2, sign-on with ${format} tokens, and a connected account`);
  } finally {
    server.kill();
    issuing.close();
  }
}
