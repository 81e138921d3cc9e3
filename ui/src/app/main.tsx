// The MCP App: shows the result of one tool call.

import { type App, useApp, useHostStyles } from "@modelcontextprotocol/ext-apps/react";
import { useState } from "react";
import { Detail } from "../shared/Detail";
import { mount } from "../shared/mount";
import { Boundary, Notice } from "../shared/Notice";
import { List } from "./List";
import { type Content, hints, read } from "./result";

function Page() {
  // Each result has a serial number, so that it starts with no filter and no pages.
  const [latest, setLatest] = useState<{ serial: number; content?: Content }>({ serial: 0 });
  const show = (content?: Content) => setLatest(({ serial }) => ({ serial: serial + 1, content }));
  const { app, error } = useApp({
    appInfo: { name: "mcpgen", version: "1" },
    capabilities: {},
    onAppCreated(app) {
      app.addEventListener("toolinput", () => show());
      app.addEventListener("toolresult", (result) => show(read(result)));
      app.addEventListener("toolcancelled", ({ reason }) =>
        show({ kind: "error", title: "The call was cancelled", message: reason ?? "" }),
      );
    },
  });
  useHostStyles(app, app?.getHostContext());

  if (error) return <Failure title="The host did not answer" message={error.message} />;
  if (!app || !latest.content) return <Notice kind="loading" title="Waiting for the API…" />;
  return (
    <Boundary key={latest.serial}>
      <Result app={app} content={latest.content} />
    </Boundary>
  );
}

function Result({ app, content }: { app: App; content: Content }) {
  if (content.kind === "error") return <Failure {...content} />;
  return (
    <>
      <h1>{content.view.title}</h1>
      {content.kind === "list" && <List app={app} view={content.view} items={content.items} />}
      {content.kind === "object" && <Detail value={content.value} hints={hints(content.view)} />}
      {content.kind === "text" &&
        (content.text ? <pre>{content.text}</pre> : <Notice title="The reply has no text" />)}
    </>
  );
}

function Failure({ title, message }: { title: string; message: string }) {
  return (
    <Notice kind="error" title={title}>
      {message}
    </Notice>
  );
}

mount(
  <main className="stack">
    <Page />
  </main>,
);
