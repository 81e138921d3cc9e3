import type { ReactNode } from "react";
import { ErrorBoundary, getErrorMessage } from "react-error-boundary";

interface Props {
  title: string;
  kind?: "empty" | "loading" | "error";
  children?: ReactNode;
}

/** What stands in for content that is absent, on its way, or broken. */
export function Notice({ title, kind = "empty", children }: Props) {
  return (
    <div className={`notice ${kind}`} role={kind === "error" ? "alert" : "status"}>
      <strong>{title}</strong>
      {children && <div>{children}</div>}
    </div>
  );
}

/** Keeps a fault in one part from blanking the page. It tries again when `subject` changes. */
export function Boundary({ subject, children }: { subject?: unknown; children: ReactNode }) {
  return (
    <ErrorBoundary
      resetKeys={[subject]}
      fallbackRender={({ error }) => (
        <Notice kind="error" title="This could not be shown">
          {getErrorMessage(error)}
        </Notice>
      )}
    >
      {children}
    </ErrorBoundary>
  );
}
