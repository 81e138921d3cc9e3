import type { ReactNode } from "react";
import { createRoot } from "react-dom/client";
import { Boundary } from "./Notice";
import { Toasts } from "./Toasts";

export function mount(page: ReactNode): void {
  createRoot(document.getElementById("root") ?? document.body).render(
    <Boundary>
      <Toasts>{page}</Toasts>
    </Boundary>,
  );
}
