import { useRef } from "preact/hooks";
import { newId, send } from "../lib/api";
import { useWork } from "../lib/hooks";
import { redirect, viewLink } from "../lib/route";
import { type Channel, componentsOf, type ViewProps } from "../lib/types";
import { Delete, DialogButton } from "../ui/dialog";
import { Heading } from "../ui/page";
import { Empty, Failure, Loading } from "../ui/states";
import { parseCall } from "./command";
import { Composer } from "./composer";
import { listConversations, type Outgoing, useConversation } from "./conversation";
import { Line } from "./line";
import { Scroller } from "./scroller";

export function Chat({ agent, report, item, refresh, channel }: ViewProps & { channel?: Channel }) {
  const [conversation, transcript] = useConversation(agent.id, item);
  const { entries, open, loaded, error } = transcript;
  const scroller = useRef<HTMLDivElement>(null);
  const retrying = useWork();
  const hasModel = componentsOf(report, "model").some((m) => m.name === "TEXT_LARGE" && m.provider !== "offline");

  async function say(message: Outgoing) {
    const isFirst = !channel && entries.length === 0;
    await conversation.say(message);
    scroller.current?.scrollTo({ top: 0 });
    const title = [...(message.text || message.attachments?.[0]?.title || "").replace(/\s+/g, " ")];
    // The message is sent by now, so a name that fails must not look as if it were not.
    if (isFirst) await conversation.rename(title.slice(0, 60).join("")).then(refresh, refresh);
  }

  /** Returns a function that sends a run's message again, if that is on show. */
  function retryOf(run?: string) {
    const asked = entries.findLast(({ key }) => key === run);
    if (asked?.kind !== "message") return undefined;
    const { text, attachments } = asked;
    return () => retrying.run(async () => say({ text, attachments, call: parseCall(text) }));
  }

  const rename = (fields: FormData) => conversation.rename(String(fields.get("name"))).then(refresh);

  async function remove() {
    await send("DELETE", conversation.path);
    refresh();
    redirect({ item: (await listConversations(agent.id))[0]?.id ?? newId(), run: "" });
  }

  return (
    <>
      <Heading title={channel?.name ?? "New conversation"}>
        {channel && (
          <>
            <DialogButton icon="edit" label="Rename this conversation" verb="Rename" submit={rename}>
              <input name="name" aria-label="Name" defaultValue={channel.name} required />
            </DialogButton>
            <Delete what="this conversation" warning={`${agent.name} forgets it too.`} remove={remove} />
          </>
        )}
      </Heading>
      {!hasModel && <NoModel />}
      <Scroller
        element={scroller}
        transcript={transcript}
        loadOlder={() => conversation.loadOlder()}
        show={(entry) => (
          <Line
            key={entry.key}
            entry={entry}
            agent={agent}
            transcript={transcript}
            retry={
              entry.kind === "ending" || (entry === entries.at(-1) && !open.length) ? retryOf(entry.run) : undefined
            }
          />
        )}
      >
        {!loaded && !error && <Loading />}
        {loaded && entries.length === 0 && (
          <Empty title={`Talk to ${agent.name}`}>
            <p>{agent.bio}</p>
            <p>Every reply leads to its run: what the model was told, and why each action did or did not run.</p>
          </Empty>
        )}
        {open.length > 0 && <Loading what={`${agent.name} is working`} />}
        <Failure error={error} retry={() => conversation.catchUp()} />
        <Failure error={retrying.error} />
      </Scroller>
      <Composer
        name={agent.name}
        conversation={conversation}
        actions={componentsOf(report, "action")}
        busy={open.length > 0}
        say={say}
      />
    </>
  );
}

function NoModel() {
  return (
    <aside class="notice warn no-model">
      <p>
        <strong>No language model is set up.</strong> Put <code>OPENAI_API_KEY</code>, <code>ANTHROPIC_API_KEY</code>,{" "}
        <code>OLLAMA_API_ENDPOINT</code> or <code>OPENAI_BASE_URL</code> in <code>.env</code> and restart, or add it to
        the <a href={viewLink("character")}>character's secrets</a>. Until then replies are by rule, and{" "}
        <code>/ACTION</code> works.
      </p>
    </aside>
  );
}
