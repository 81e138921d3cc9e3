// The MCP App: shows the result of one tool call.

import { type App, useApp, useHostStyles } from "@modelcontextprotocol/ext-apps/react";
import { useState } from "react";
import { Detail } from "../shared/Detail";
import { mount } from "../shared/mount";
import { Boundary, Notice } from "../shared/Notice";
import { List } from "./List";
import { shortfallsOf } from "./pages";
import { type Content, type Failure, hints, read } from "./result";
import { Shortfalls } from "./Shortfalls";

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

  if (error) return <Failed title="The host did not answer" message={error.message} />;
  if (!app || !latest.content) return <Notice kind="loading" title="Waiting for the API…" />;
  return (
    <Boundary key={latest.serial}>
      <Result app={app} content={latest.content} />
    </Boundary>
  );
}

function Result({ app, content }: { app: App; content: Content }) {
  if (content.kind === "error") return <Failed {...content} />;
  const { view, notes } = content;
  const more = notes.more ? ["There are more pages."] : [];
  return (
    <>
      <h1>{view.title}</h1>
      {content.kind === "list" ? (
        <List app={app} page={content} />
      ) : (
        <Shortfalls of={[...shortfallsOf(notes), ...more]} />
      )}
      {content.kind === "object" && <Detail value={content.value} hints={hints(view)} />}
      {content.kind === "file" && <File {...content} title={view.title} />}
      {content.kind === "text" &&
        (content.text ? <pre>{content.text}</pre> : <Notice title="The reply has no text" />)}
    </>
  );
}

function File({ mediaType, base64, title }: { mediaType: string; base64?: string; title: string }) {
  if (base64 && mediaType.startsWith("image/")) {
    return <img src={`data:${mediaType};base64,${base64}`} alt={title} />;
  }
  return <Notice title="The reply is a file">Its type is {mediaType}.</Notice>;
}

function Failed({ title, message, advice, body }: Omit<Failure, "kind">) {
  return (
    <>
      <Notice kind="error" title={title}>
        <p>{message}</p>
        {advice && <p>{advice}</p>}
      </Notice>
      {body && <pre>{typeof body === "string" ? body : JSON.stringify(body, null, 2)}</pre>}
    </>
  );
}

mount(
  <main className="stack">
    <Page />
  </main>,
);
