import { moment } from "../lib/format";
import { link, route } from "../lib/route";
import type { Agent } from "../lib/types";
import { Icon } from "../ui/icon";
import { Markdown } from "../ui/markdown";
import { Badge, failureOf } from "../ui/states";
import { Exchange, inline } from "../ui/values";
import { ApprovalCard } from "./approval";
import { AttachmentView } from "./attachment";
import { isCommand } from "./command";
import type { Transcript } from "./conversation";
import type { Ending, Entry, Message, Step } from "./entries";
import { Provenance } from "./provenance";

interface Props<T extends Entry = Entry> {
  entry: T;
  agent: Agent;
  transcript: Transcript;
  retry?: () => void;
}

export function Line({ entry, ...rest }: Props) {
  if (entry.kind === "message") return <MessageLine entry={entry} {...rest} />;
  return (
    <div class="line">
      {entry.kind === "step" ? <StepCard entry={entry} {...rest} /> : <EndingNote entry={entry} {...rest} />}
    </div>
  );
}

function MessageLine({ entry, agent, transcript, retry }: Props<Message>) {
  const fromAgent = entry.author === agent.id;
  const approval = transcript.approvals.get(entry.asks ?? "");
  return (
    <article class={`line ${fromAgent ? "agent" : "person"}`} aria-busy={entry.draft}>
      <header>
        <span class="label clip">{fromAgent ? agent.name : "You"}</span>
        {!entry.draft && <time>{moment(entry.at)}</time>}
      </header>
      <div class="stack tight">
        {approval ? (
          <ApprovalCard approval={approval} />
        ) : !fromAgent && isCommand(entry.text) ? (
          <p class="verbatim mono">{entry.text}</p>
        ) : (
          entry.text && <Markdown text={entry.text} />
        )}
        {entry.attachments?.map((attachment) => (
          <AttachmentView key={attachment.url} attachment={attachment} />
        ))}
        {fromAgent && <Provenance sources={entry.sources} unread={entry.unread} />}
        {fromAgent && entry.run && <Tools run={entry.run} retry={approval ? undefined : retry} />}
      </div>
    </article>
  );
}

function StepCard({ entry, transcript }: Props<Step>) {
  const unfinished = transcript.open.includes(entry.run ?? "") ? "executing" : "interrupted";
  const { action, args, result, error } = entry;
  return (
    <details class="step">
      <summary>
        <code class="name">{action}</code>
        <code class="muted clip grow">{inline(args)}</code>
        <Badge state={error ? failureOf(error) : result ? "ran" : unfinished} />
        {(error || result?.text) && <span class={`gist clip ${error ? "bad" : "muted"}`}>{error || result?.text}</span>}
      </summary>
      <div class="stack tight">
        {error && <p class="verbatim bad">{error}</p>}
        <Exchange args={args} result={result} />
        {entry.run && <Tools run={entry.run} />}
      </div>
    </details>
  );
}

const endings = new Map([
  ["completed", "The turn ended without a reply."],
  ["ignored", "The agent chose not to answer."],
  ["cancelled", "The turn was stopped."],
]);

function EndingNote({ entry, retry }: Props<Ending>) {
  return (
    <div class="stack tight ending">
      <p>
        <Badge state={entry.status} />{" "}
        <span class={`verbatim ${entry.error ? "bad" : "muted"}`}>{entry.error ?? endings.get(entry.status)}</span>
      </p>
      <Tools run={entry.run} retry={retry} />
    </div>
  );
}

function Tools({ run, retry }: { run: string; retry?: () => void }) {
  return (
    <div class="row tools">
      <a href={link({ run })} aria-current={route.value.run === run}>
        <Icon name="runs" /> Inspect
      </a>
      {retry && (
        <button type="button" onClick={retry}>
          <Icon name="retry" /> Retry
        </button>
      )}
    </div>
  );
}
