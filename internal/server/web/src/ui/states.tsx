import type { ComponentChildren } from "preact";
import type { Loaded } from "../lib/hooks";

export function Loading({ what = "Loading" }: { what?: string }) {
  return (
    <p class="loading" role="status">
      {what}
    </p>
  );
}

export function Empty({ title, children }: { title: string; children?: ComponentChildren }) {
  return (
    <div class="empty">
      <h2>{title}</h2>
      {children}
    </div>
  );
}

/** Shows nothing without an error. */
export function Failure({ error, retry }: { error?: string; retry?: () => void }) {
  if (!error) return null;
  return (
    <div class="notice bad" role="alert">
      <p class="verbatim">{error}</p>
      {retry && (
        <button type="button" onClick={retry}>
          Try again
        </button>
      )}
    </div>
  );
}

/** Shows data once it is there, and until then that it is loading, or why it is not. */
export function Await<T>({ value, children }: { value: Loaded<T>; children: (data: T) => ComponentChildren }) {
  return (
    <>
      <Failure error={value.error} retry={value.reload} />
      {value.data === undefined ? !value.error && <Loading /> : children(value.data)}
    </>
  );
}

const tones = {
  good: ["ok", "completed", "ran", "approved", "set", "running", "scheduled"],
  bad: ["failed", "interrupted", "down", "denied", "missing", "not found", "gave up"],
  warn: [
    "degraded",
    "withheld",
    "pending",
    "awaiting_approval",
    "queued",
    "executing",
    "retrying",
    "no worker",
    "uncertain",
  ],
};

/** The state of a step that has an error. One that was cut off has not failed. */
export const failureOf = (error: string) =>
  error.includes("may or may not have taken effect") ? "uncertain" : "failed";

/** A state in a word, and in the colour of its kind. */
export function Badge({ state }: { state: string }) {
  const tone = Object.entries(tones).find(([, states]) => states.includes(state))?.[0] ?? "";
  return <span class={`badge ${tone}`}>{state.replaceAll("_", " ")}</span>;
}
