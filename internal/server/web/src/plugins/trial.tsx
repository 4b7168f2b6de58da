import { useState } from "preact/hooks";
import { listConversations, useConversation } from "../chat/conversation";
import { Line } from "../chat/line";
import { newId } from "../lib/api";
import { useLoad, useWork } from "../lib/hooks";
import type { Agent, Component } from "../lib/types";
import { submitting } from "../ui/page";
import { Await, Failure, Loading } from "../ui/states";
import { ArgumentFields, readArguments } from "./arguments";

/** An action needs a room. Trials share this conversation, and stay out of the others. */
const conversationName = "Action trials";

interface Props {
  agent: Agent;
  action: Component;
  refresh: () => void;
}

export function Trial(props: Props) {
  const [unused] = useState(newId);
  const channel = useLoad(async () => {
    const all = await listConversations(props.agent.id);
    return all.find(({ name }) => name === conversationName)?.id ?? unused;
  }, []);
  return (
    <div class="trial">
      <Await value={channel}>{(id) => <Form {...props} channel={id} />}</Await>
    </div>
  );
}

function Form({ agent, action, refresh, channel }: Props & { channel: string }) {
  const [conversation, transcript] = useConversation(agent.id, channel);
  const [run, setRun] = useState<string>();
  const work = useWork();

  async function call(fields: FormData) {
    const args = readArguments(action.schema, fields);
    setRun(
      await conversation.say({ text: `/${action.name} ${JSON.stringify(args)}`, call: { action: action.name, args } }),
    );
    await conversation.rename(conversationName).then(refresh);
  }

  const from = transcript.entries.findIndex(({ key }) => key === run);
  return (
    <div class="stack">
      <form
        class="stack"
        aria-label={`Try ${action.name}`}
        onSubmit={submitting((fields) => work.run(() => call(fields)))}
      >
        <ArgumentFields schema={action.schema} />
        <div class="row">
          <button type="submit" class="primary" disabled={work.busy || !transcript.loaded}>
            Run
          </button>
          <span class="muted small">It runs for real, without asking the model.</span>
        </div>
      </form>
      <Failure error={work.error ?? transcript.error} />
      {from >= 0 && (
        <div role="log">
          {transcript.entries.slice(from + 1).map((entry) => (
            <Line key={entry.key} entry={entry} agent={agent} transcript={transcript} />
          ))}
          {transcript.open.length > 0 && <Loading what="Running" />}
        </div>
      )}
    </div>
  );
}
