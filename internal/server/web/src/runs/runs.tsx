import { useState } from "preact/hooks";
import { get } from "../lib/api";
import { count, duration, moment } from "../lib/format";
import { useLoad } from "../lib/hooks";
import { link, route } from "../lib/route";
import type { RunList, RunSummary, ViewProps } from "../lib/types";
import { PagedList, pageSize } from "../ui/list";
import { Choice, Page } from "../ui/page";
import { Badge, Empty } from "../ui/states";

const filters = ["all", "failed", "ignored"] as const;

export function Runs({ agent }: ViewProps) {
  const [query, setQuery] = useState({ status: "all" as (typeof filters)[number], page: 1 });
  const path = `/agents/${agent.id}/runs`;
  const list = useLoad(() => get<RunList>(path, { ...query, limit: pageSize, includeCalls: true }), [query], 3000);
  const rows = ({ runs }: RunList) => runs.map((run) => <Row key={run.runId} run={run} />);
  return (
    <Page
      title="Runs"
      tools={
        <Choice label="Outcome" of={filters} value={query.status} set={(status) => setQuery({ status, page: 1 })} />
      }
    >
      <PagedList value={list} page={query.page} go={(page) => setQuery({ ...query, page })} rows={rows}>
        <Empty title={query.status === "all" ? "No runs yet" : `No ${query.status} runs`}>
          <p>Each message that {agent.name} gets begins a run, here or on any other platform.</p>
        </Empty>
      </PagedList>
    </Page>
  );
}

const withoutCalls: Record<string, string> = { queued: "Under way", awaiting_approval: "Asked for approval" };

function Row({ run }: { run: RunSummary }) {
  const actions = run.calls?.map(({ action }) => action).join(", ");
  return (
    <li>
      <a href={link({ run: run.runId })} aria-current={route.value.run === run.runId}>
        <time>{moment(run.startedAt)}</time>
        <span class="grow">
          {actions ? <code class="name">{actions}</code> : <span>{withoutCalls[run.outcome] ?? "No action"}</span>}
          <span class={`detail clip ${run.error ? "bad" : ""}`}>
            {run.error ?? `${count(run.counts.modelCalls, "model call")} · ${duration(run.durationMs ?? 0)}`}
          </span>
        </span>
        <Badge state={run.outcome} />
      </a>
    </li>
  );
}
