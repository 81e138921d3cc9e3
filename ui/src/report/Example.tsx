import { useState } from "react";
import { useToast } from "../shared/Toasts";
import { report, servicesByName, type Tool } from "./data";

/** One word of a POSIX shell. */
function quote(text: string): string {
  return /^[\w./:@-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}

/** The page's own folder, if commands can read the tools from it. */
const FOLDER =
  report.is_beside_json && location.protocol === "file:"
    ? decodeURIComponent(new URL(".", location.href).pathname).replace(/^\/(?=[A-Z]:)/, "")
    : undefined;

/** What the reader typed outlasts the tool that was open. */
const typed = new Map<string, string>();

export function Example({ tool, example }: { tool: Tool; example: unknown }) {
  const toast = useToast();
  const [source = "", ...others] = servicesByName.get(tool.service)?.sources ?? [];
  const [input, setInput] = useState(
    typed.get(tool.service) ?? FOLDER ?? (others.length ? "" : source),
  );
  const words = ["mcpgen", "call", tool.name, input, "--args", JSON.stringify(example)];
  const copy = async () => {
    try {
      await navigator.clipboard.writeText(words.filter(Boolean).map(quote).join(" "));
      toast({ text: "Copied the command" });
    } catch {
      toast({ text: "The browser refused to copy", isError: true });
    }
  };
  return (
    <>
      <h3>Example</h3>
      <pre>{JSON.stringify(example, null, 2)}</pre>
      <div className="filter">
        <label htmlFor="input">Input</label>
        <input
          id="input"
          value={input}
          placeholder="The config's, or specs/"
          onChange={({ target }) => {
            typed.set(tool.service, target.value);
            setInput(target.value);
          }}
        />
        <button type="button" className="button" onClick={copy}>
          Copy as a command
        </button>
      </div>
      {!FOLDER && (
        <p className="muted">
          The input is the path of the spec or of its folder, from where you run the command. Leave
          it empty to use <code>mcpgen.toml</code>.
        </p>
      )}
    </>
  );
}
