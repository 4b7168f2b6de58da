import type { Quote, Span } from "../lib/types";
import { Section } from "../ui/page";

/** What each provider chose for the prompt, and why. A provider may run several times in a turn. */
export function Recalled({ spans }: { spans: Span[] }) {
  const quoting = spans.filter(({ quotes }) => quotes);
  if (quoting.length === 0) return null;
  return (
    <Section title="Recalled">
      {[...Map.groupBy(quoting, ({ name }) => name)].map(([provider, runs]) => {
        const all = runs.flatMap(({ quotes = [] }) => quotes);
        const distinct = new Map(all.map((quote) => [JSON.stringify(quote), quote]));
        return (
          <details key={provider} class="recalled" open>
            <summary>
              <code class="name">{provider}</code> <span class="muted small">{distinct.size} in the prompt</span>
            </summary>
            <ul class="list">
              {[...distinct].map(([key, quote]) => (
                <Row key={key} {...quote} />
              ))}
            </ul>
          </details>
        );
      })}
    </Section>
  );
}

function Row({ label, reason, text }: Quote) {
  return (
    <li>
      <bdi class="muted small">{label}</bdi>
      <span class="reason small">{reason}</span>
      <p class="verbatim" dir="auto">
        {text}
      </p>
    </li>
  );
}
