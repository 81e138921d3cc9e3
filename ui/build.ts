// Builds each page into one HTML file, which the Rust crate includes.
// With CHECK set, it writes nothing and fails if a committed file differs.

import { readFile, writeFile } from "node:fs/promises";
import { build } from "esbuild";

const OFFLINE = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'";

const PAGES = [
  {
    name: "report",
    file: "../src/emit/html/report.bundle.html",
    head: `<meta http-equiv="Content-Security-Policy" content="${OFFLINE}">`,
    body: "<!--data-->",
  },
  // The host sets the App's policy, and sends its data.
  { name: "app", file: "../src/server/apps/app.bundle.html", head: "", body: "" },
];

async function bundle(entry: string): Promise<string> {
  const { outputFiles } = await build({
    entryPoints: [entry],
    bundle: true,
    minify: true,
    lineLimit: 200,
    write: false,
    format: "esm",
    target: "es2023",
    define: { "process.env.NODE_ENV": '"production"' },
  });
  return outputFiles.map((file) => file.text).join("");
}

for (const { name, file, head, body } of PAGES) {
  const html = `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">${head}
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>mcpgen ${name}</title>
<style>${await bundle(`src/${name}/${name}.css`)}</style>
</head>
<body>
<div id="root"></div>${body}
<script type="module">${await bundle(`src/${name}/main.tsx`)}</script>
</body>
</html>
`;
  if (!process.env.CHECK) {
    await writeFile(file, html);
  } else if ((await readFile(file, "utf8")) !== html) {
    console.error(`${file} is stale: run \`npm run build\` in ui/ and commit the result`);
    process.exitCode = 1;
  }
}
