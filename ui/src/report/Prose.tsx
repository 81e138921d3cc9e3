import Markdown from "markdown-to-jsx/react";
import type { ReactNode } from "react";

const Text = ({ children, alt }: { children?: ReactNode; alt?: string }) => children ?? alt;
const Heading = ({ children }: { children?: ReactNode }) => (
  <p>
    <strong>{children}</strong>
  </p>
);

/** A spec's text adds no markup, link, picture or heading to the page. */
const OPTIONS = {
  disableParsingRawHTML: true,
  disableFrontmatter: true,
  forceBlock: true,
  wrapper: null,
  overrides: {
    a: Text,
    img: Text,
    ...Object.fromEntries([1, 2, 3, 4, 5, 6].map((level) => [`h${level}`, Heading])),
  },
};

/** Markdown from a spec. */
export function Prose({ text }: { text?: string | null }) {
  if (!text) return null;
  return (
    <div className="markdown">
      <Markdown options={OPTIONS}>{text}</Markdown>
    </div>
  );
}
