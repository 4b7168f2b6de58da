import type { Span } from "../lib/types";
import { Badge, failureOf } from "../ui/states";

const states = ["failed", "uncertain", "ran", "pending", "skipped", "withheld", "offered", "unlisted"] as const;

interface Verdict {
  action: string;
  state: (typeof states)[number];
  why?: string;
}

function verdictOf({ name: action = "", error, note }: Span): Verdict {
  if (error) return { action, state: failureOf(error), why: error };
  if (note?.startsWith("skipped: ")) return { action, state: "skipped", why: note.slice("skipped: ".length) };
  if (note) return { action, state: "pending", why: "It needs approval. The decision begins a run of its own." };
  return { action, state: "ran" };
}

/** What became of each action. Being called counts for more than being offered, and that for more than being withheld once. */
function verdicts(spans: Span[]): Verdict[] {
  const called = spans.filter(({ kind }) => kind === "action").map(verdictOf);
  const others = new Map<string, Verdict>();
  for (const [action, why] of spans.flatMap(({ withheld = {} }) => Object.entries(withheld))) {
    others.set(action, { action, state: "withheld", why });
  }
  for (const action of spans.flatMap(({ offered = [] }) => offered)) others.set(action, { action, state: "offered" });
  for (const action of spans.flatMap(({ unlisted = [] }) => unlisted))
    others.set(action, { action, state: "unlisted" });
  for (const { action } of called) others.delete(action);
  return [...called, ...others.values()].sort((a, b) => states.indexOf(a.state) - states.indexOf(b.state));
}

export function Verdicts({ spans }: { spans: Span[] }) {
  const all = verdicts(spans);
  if (all.length === 0) {
    const gate = spans.find(({ kind }) => kind === "gate")?.note;
    return <p class="muted">The run ended before any action was offered{gate ? `: ${gate}` : "."}</p>;
  }
  const asked = spans.some(({ kind, error }) => kind === "model" && !error);
  const usual: Partial<Record<Verdict["state"], string>> = {
    offered: asked ? "The model did not choose these." : "No model made a choice.",
    unlisted: "The message did not call for these, or the prompt had no room (PROMPT_ACTION_LIMIT).",
  };
  // Actions with the same fate for the same reason share a row.
  const rows = Map.groupBy(all, ({ state, why }) => `${state} ${why}`);
  return (
    <ul class="list verdicts">
      {[...rows].map(([fate, alike]) => {
        const { state, why = usual[state] } = alike[0] as Verdict;
        return (
          <li key={fate}>
            <Badge state={state} />
            <span class="grow">
              <code class="name">{alike.map(({ action }) => action).join(", ")}</code>{" "}
              {why && <span class="detail verbatim">{why}</span>}
            </span>
          </li>
        );
      })}
    </ul>
  );
}
