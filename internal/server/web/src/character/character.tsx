import { useEffect, useState } from "preact/hooks";
import { get, send } from "../lib/api";
import { useLoad, useSettled, useWork } from "../lib/hooks";
import { parseJson, pretty } from "../lib/json";
import { isObject, type JsonObject, type ViewProps } from "../lib/types";
import { Choice, Page, Section, submitting } from "../ui/page";
import { Await, Failure } from "../ui/states";
import { changeFrom, editable } from "./draft";
import { CharacterFields } from "./fields";
import { Secrets } from "./secrets";

const modes = ["form", "JSON"] as const;

/** The JSON of characters that were edited and not saved, by agent. It outlasts a look at another view. */
const unsaved = new Map<string, { base: JsonObject; text: string }>();

addEventListener("beforeunload", (event) => unsaved.size > 0 && event.preventDefault());

export function Character({ agent, refresh }: ViewProps) {
  const stored = useLoad(() => get<JsonObject>(`/agents/${agent.id}`), []);
  const [mode, setMode] = useState<(typeof modes)[number]>("form");
  function changed() {
    stored.reload();
    refresh();
  }
  return (
    <Page title="Character" tools={<Choice label="Editor" of={modes} value={mode} set={setMode} />}>
      <Await value={stored}>
        {(character) => (
          <>
            <Editor agent={agent.id} stored={editable(character)} asJson={mode === "JSON"} changed={changed} />
            <Section title="Secrets">
              <Secrets agent={agent.id} names={Object.keys(character.secrets ?? {})} changed={changed} />
            </Section>
          </>
        )}
      </Await>
    </Page>
  );
}

function parse(text: string): { draft?: JsonObject; problem?: string } {
  try {
    const draft = parseJson(text);
    return isObject(draft) ? { draft } : { problem: "A character is a JSON object." };
  } catch (error) {
    return { problem: `This is not valid JSON: ${(error as SyntaxError).message}` };
  }
}

function Editor(props: { agent: string; stored: JsonObject; asJson: boolean; changed: () => void }) {
  const path = `/agents/${props.agent}`;
  // Only what differs from the base is sent, so a change that was made elsewhere meanwhile stays.
  const fresh = (base: JsonObject) => ({ base, text: pretty(base), id: Math.random() });
  const [edit, setEdit] = useState(() => ({ ...fresh(props.stored), ...unsaved.get(props.agent) }));
  const [saved, setSaved] = useState(false);
  const work = useWork();
  const { draft, problem } = parse(edit.text);
  const change = JSON.stringify(draft ? changeFrom(edit.base, draft) : {});
  const dirty = change !== "{}" || !draft;

  const settled = useSettled(change);
  const check = useLoad(
    () => send<{ problems: string[] }>("POST", `${path}/check`, parseJson<JsonObject>(settled)),
    [settled],
  );
  const problems = problem ? [problem] : settled === change ? (check.data?.problems ?? []) : [];

  useEffect(() => void (dirty ? unsaved.set(props.agent, edit) : unsaved.delete(props.agent)), [edit, dirty]);

  async function save() {
    setEdit(fresh(editable(await send<JsonObject>("PATCH", path, parseJson<JsonObject>(change)))));
    setSaved(true);
    props.changed();
  }

  const write = (text: string) => setEdit({ ...edit, text });
  return (
    <form class="stack" onSubmit={submitting(() => work.run(save))}>
      {props.asJson || !draft ? (
        <textarea
          class="mono"
          aria-label="The character as JSON"
          rows={24}
          spellcheck={false}
          value={edit.text}
          onInput={(event) => write(event.currentTarget.value)}
        />
      ) : (
        <CharacterFields key={edit.id} draft={draft} problems={problems} set={(next) => write(pretty(next))} />
      )}
      <div class="stack tight savebar">
        <Failure error={problems.join("\n") || work.error} />
        <div class="row">
          <button type="submit" class="primary" disabled={!dirty || problems.length > 0 || work.busy}>
            {work.busy ? "Saving…" : "Save"}
          </button>
          <button type="button" disabled={!dirty || work.busy} onClick={() => setEdit(fresh(props.stored))}>
            Discard
          </button>
          <span class="muted small" role="status">
            {saved && !dirty ? "Saved." : "Saving restarts the agent. Its file is not changed."}
          </span>
        </div>
      </div>
    </form>
  );
}
