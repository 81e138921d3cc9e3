import { createContext, type ReactNode, use, useEffect, useState } from "react";

interface Toast {
  text: string;
  isError?: boolean;
}

const Context = createContext<(toast: Toast) => void>(() => {});

export function useToast(): (toast: Toast) => void {
  return use(Context);
}

/** Shows the latest toast. News fades, and an error stays until it is dismissed. */
export function Toasts({ children }: { children: ReactNode }) {
  const [toast, setToast] = useState<Toast>();
  useEffect(() => {
    if (!toast || toast.isError) return;
    const timer = setTimeout(() => setToast(undefined), 4000);
    return () => clearTimeout(timer);
  }, [toast]);

  return (
    <Context value={setToast}>
      {children}
      <div className="toasts" aria-live="polite">
        {toast && (
          <div className={toast.isError ? "toast error" : "toast"}>
            <span>{toast.text}</span>
            <button
              type="button"
              className="dismiss"
              aria-label="Dismiss"
              onClick={() => setToast(undefined)}
            >
              ×
            </button>
          </div>
        )}
      </div>
    </Context>
  );
}
