import { useEffect, useRef, useState } from "preact/hooks";
import { get } from "../lib/api";
import { duration, moment, number } from "../lib/format";
import { useLoad } from "../lib/hooks";
import { link } from "../lib/route";
import type { Run } from "../lib/types";
import { IconButton } from "../ui/icon";
import { Figures, Section } from "../ui/page";
import { Await, Badge, Empty, Failure, Loading } from "../ui/states";
import { Recalled } from "./recalled";
import { Timeline } from "./timeline";
import { Verdicts } from "./verdicts";

/** Evaluators join a trace after its run has ended, so it is read again for a while. */
const evaluationMs = 60_000;

const close = () => location.assign(link({ run: "" }));

export function Inspector({ agent, id }: { agent: string; id: string }) {
  const panel = useRef<HTMLElement>(null);
  const [settled, setSettled] = useState(false);
  const run = useLoad(() => get<Run>(`/agents/${agent}/runs/${id}`), [], settled ? 0 : 1500);

  useEffect(() => {
    const endedAt = run.data?.summary.endedAt;
    setSettled(!!run.error || (!!endedAt && Date.now() - endedAt > evaluationMs));
  }, [run.data, run.error]);
  useEffect(() => {
    const opener = document.activeElement;
    panel.current?.focus();
    return () => {
      if (opener instanceof HTMLElement) queueMicrotask(() => opener.focus({ preventScroll: true }));
    };
  }, []);

  return (
    <aside
      ref={panel}
      class="inspector"
      aria-label="Run inspector"
      tabIndex={-1}
      onKeyDown={({ key }) => key === "Escape" && close()}
    >
      <header class="bar">
        <h2>Run {id.slice(0, 8)}</h2>
        {run.data && <Badge state={run.data.summary.outcome} />}
        <IconButton icon="close" label="Close the inspector" onClick={close} />
      </header>
      <div class="scroll">
        <div class="page">
          <Await value={run}>{(data) => <RunDetails run={data} />}</Await>
        </div>
      </div>
    </aside>
  );
}

function RunDetails({ run: { summary, trace, usage, error } }: { run: Run }) {
  if (summary.durationMs === null) return <Loading what="The run is under way. Its trace follows when it ends" />;
  const spans = trace?.spans?.filter(({ kind }) => kind !== "deleted");
  return (
    <>
      <Figures
        figures={{
          Began: moment(summary.startedAt),
          Took: duration(summary.durationMs),
          "Tokens in": number(usage.input) + (usage.cachedInput ? ` (${number(usage.cachedInput)} cached)` : ""),
          "Tokens out": usage.output,
        }}
      />
      <Failure error={error} />
      {spans ? (
        <>
          <Section title="Actions">
            <Verdicts spans={spans} />
          </Section>
          <Recalled spans={spans} />
          <Section title="Timeline">
            <Timeline spans={spans} />
          </Section>
        </>
      ) : (
        <Empty title="The trace is gone">
          <p>
            Only the newest traces are kept (<code>TRACE_RETENTION</code>), and deleting a memory deletes those that may
            quote it.
          </p>
        </Empty>
      )}
    </>
  );
}
