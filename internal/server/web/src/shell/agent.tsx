import { Parameters } from "../character/secrets";
import { send } from "../lib/api";
import { useWork } from "../lib/hooks";
import { link } from "../lib/route";
import type { ViewProps } from "../lib/types";
import { DialogButton } from "../ui/dialog";
import { Page, Section } from "../ui/page";
import { Failure } from "../ui/states";

export function NewAgent() {
  async function create(fields: FormData) {
    const { id } = await send<{ id: string }>("POST", "/agents", { characterJson: { name: fields.get("name") } });
    await send("POST", `/agents/${id}/start`);
    location.hash = link({ agent: id, view: "character", item: "", run: "" });
  }
  return (
    <DialogButton icon="add" label="New agent" verb="Create" submit={create}>
      <label class="field">
        Name
        <input name="name" required autocomplete="off" />
      </label>
    </DialogButton>
  );
}

/** Takes the place of any view that needs the agent to run. */
export function Stopped({ agent, report, refresh }: ViewProps) {
  const work = useWork();
  const start = () => work.run(() => send("POST", `/agents/${agent.id}/start`).finally(refresh));
  return (
    <Page title={report.startError ? `${agent.name} did not start` : `${agent.name} is stopped`}>
      {report.missing.length > 0 ? (
        <Section title="Missing parameters">
          <p class="muted">Set these here, or in the server's environment, and then start the agent.</p>
          <Parameters agent={agent.id} parameters={report.missing} changed={refresh} />
        </Section>
      ) : (
        <Failure error={work.error ?? report.startError} />
      )}
      <div class="row">
        <button type="button" class="primary" disabled={work.busy} onClick={start}>
          {work.busy ? "Starting…" : `Start ${agent.name}`}
        </button>
        <span class="muted">Its conversations and its memory are kept.</span>
      </div>
    </Page>
  );
}
