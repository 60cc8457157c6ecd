// What the browser keeps for the page. Storage may be blocked or full, and the page works without it.

export function recall<T>(key: string, storage: "localStorage" | "sessionStorage"): T | undefined {
  try {
    return (JSON.parse(window[storage].getItem(key) ?? "null") as T | null) ?? undefined;
  } catch {
    return undefined;
  }
}

export function keep(key: string, value: unknown, storage: "localStorage" | "sessionStorage"): void {
  try {
    window[storage].setItem(key, JSON.stringify(value));
  } catch {
    // As above.
  }
}
