import { useState } from "preact/hooks";
import { send } from "../lib/api";
import type { Parameter } from "../lib/types";
import { Delete, Dialog } from "../ui/dialog";
import { Badge } from "../ui/states";

const [masked, plain] = [{ type: "password" }, { type: "text" }] as const;

interface Owner {
  agent: string;
  changed: () => void;
}

export function Secrets({ names, ...owner }: Owner & { names: string[] }) {
  const remove = (name: string) =>
    send("PATCH", `/agents/${owner.agent}`, { secrets: { [name]: null } }).then(owner.changed);
  return (
    <>
      <p class="muted">A secret is stored encrypted. It can be replaced, and never read.</p>
      {names.length > 0 && (
        <ul class="list">
          {names.map((name) => (
            <li key={name}>
              <code class="name grow">{name}</code>
              <SetValue {...owner} name={name} verb="Replace" secret />
              <Delete what={name} warning="The agent restarts without it." remove={() => remove(name)} />
            </li>
          ))}
        </ul>
      )}
      <div class="row">
        <SetValue {...owner} verb="Add a secret" secret />
      </div>
    </>
  );
}

export function Parameters({ parameters, agent, changed }: Owner & { parameters: Parameter[] }) {
  // The server learns that a missing one is set only at the agent's next start.
  const [given, setGiven] = useState<string[]>([]);
  return (
    <ul class="list">
      {parameters.map(({ name, plugin, description, required, sensitive, set }) => {
        const isSet = set || given.includes(name);
        function saved() {
          setGiven([...given, name]);
          changed();
        }
        return (
          <li key={`${plugin} ${name}`}>
            <span class="grow">
              <code class="name">{name}</code> {!set && required && <span class="muted">for {plugin}</span>}
              <span class="detail">{description}</span>
            </span>
            <Badge state={isSet ? "set" : required ? "missing" : "unset"} />
            <SetValue agent={agent} changed={saved} name={name} verb={isSet ? "Replace" : "Set"} secret={sensitive} />
          </li>
        );
      })}
    </ul>
  );
}

/** Asks for a value, and for its name too unless that is given. */
function SetValue({ agent, changed, name, verb, secret }: Owner & { name?: string; verb: string; secret: boolean }) {
  const [asking, ask] = useState(false);
  const title = name ? `${verb} ${name}` : verb;
  async function submit(fields: FormData) {
    const key = name ?? String(fields.get("name")).trim();
    const value = { [key]: fields.get("value") };
    // A secret of the same name would win over a plain setting.
    const change = secret ? { secrets: value } : { settings: value, secrets: { [key]: null } };
    await send("PATCH", `/agents/${agent}`, change);
    changed();
  }
  return (
    <>
      <button type="button" aria-label={title} onClick={() => ask(true)}>
        {verb}
      </button>
      {asking && (
        <Dialog title={title} verb="Save" submit={submit} close={() => ask(false)}>
          {!name && (
            <label class="field">
              Name
              <input name="name" class="mono" placeholder="OPENAI_API_KEY" autocomplete="off" required />
            </label>
          )}
          <label class="field">
            Value
            <input name="value" {...(secret ? masked : plain)} autocomplete="off" required />
          </label>
          <p class="muted small">An agent that runs is restarted with it.</p>
        </Dialog>
      )}
    </>
  );
}
