import { useState } from "preact/hooks";
import { dotted, duration, number } from "../lib/format";
import { pretty } from "../lib/json";
import type { Span, ToolCall } from "../lib/types";
import { failureOf } from "../ui/states";
import { Exchange, Verbatim } from "../ui/values";

export function Timeline({ spans }: { spans: Span[] }) {
  const whole = Math.max(1, ...spans.map(({ at, took }) => at + took));
  const numbered = spans.map((span, index) => ({ span, index })).sort((a, b) => a.span.at - b.span.at);
  return (
    <div class="timeline">
      {numbered.map(({ span, index }) => (
        <Row key={index} span={span} whole={whole} />
      ))}
    </div>
  );
}

function titleOf({ kind, name, note, offered = [], withheld = {} }: Span) {
  return kind === "offer" ? `${offered.length} offered, ${Object.keys(withheld).length} withheld` : (name ?? note);
}

function Row({ span, whole }: { span: Span; whole: number }) {
  const [open, setOpen] = useState(!!span.error);
  const share = (time: number) => `${(100 * Math.max(time, 0)) / whole}%`;
  return (
    <details
      class={`span ${span.kind} ${span.error ? "failed" : ""}`}
      open={open}
      onToggle={(event) => setOpen(event.currentTarget.open)}
    >
      <summary>
        <span class="kind">{span.kind}</span>
        <code class="clip">{titleOf(span)}</code>
        <span class="track">
          <span style={{ marginLeft: share(span.at), width: share(span.took) }} />
        </span>
        <span class="took">{span.error ? failureOf(span.error) : duration(span.took / 1e6)}</span>
      </summary>
      {open && <Details span={span} />}
    </details>
  );
}

function Details({ span }: { span: Span }) {
  const withheld = Object.entries(span.withheld ?? {}).map(([action, why]) => `${action}: ${why}`);
  const usage = span.response?.usage;
  const facts = [
    span.note,
    `began at ${duration(span.at / 1e6)}, took ${duration(span.took / 1e6)}`,
    usage && `${number(usage.input)} tokens in, ${number(usage.output)} out`,
    span.response?.truncated && "cut off by the output limit",
  ];
  return (
    <div class="stack tight">
      {span.error && <p class="verbatim bad">{span.error}</p>}
      <p class="muted small">{dotted(...facts)}</p>
      <Verbatim label="Offered" text={span.offered?.join(", ")} />
      <Verbatim label="Of those, left out of the prompt" text={span.unlisted?.join(", ")} />
      <Verbatim label="Withheld" text={withheld.join("\n")} />
      <Exchange args={span.args} result={span.result} />
      {span.kind === "model" && <ModelCall span={span} />}
    </div>
  );
}

const spoken = (text = "", calls: ToolCall[] = []) =>
  [text, ...calls.map((call) => `${call.name}(${call.arguments})`)].filter(Boolean).join("\n");

function ModelCall({ span: { request, response } }: { span: Span }) {
  if (!request) return <p class="muted">The trace was full, so this prompt and its answer were not kept.</p>;
  return (
    <>
      <Verbatim label="Answer" text={spoken(response?.text, response?.toolCalls)} />
      <Verbatim label="Prompt: system" text={request.system} />
      {request.messages?.map(({ role, text, toolCalls }, index) => (
        <Verbatim key={index} label={`Prompt: ${role}`} text={spoken(text, toolCalls)} />
      ))}
      <Verbatim label="Prompt" text={request.prompt} />
      <Verbatim label="Inputs" text={request.inputs?.join("\n")} />
      <Verbatim label="Tools" text={pretty(request.tools)} />
    </>
  );
}
