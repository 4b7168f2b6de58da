import { useState } from "preact/hooks";
import { get, send } from "../lib/api";
import { count, dotted, duration, moment } from "../lib/format";
import { useLoad } from "../lib/hooks";
import type { ViewProps } from "../lib/types";
import { Delete } from "../ui/dialog";
import { PagedList, pageSize } from "../ui/list";
import { Page } from "../ui/page";
import { Badge, Empty } from "../ui/states";

interface Task {
  id: string;
  name: string;
  description: string;
  tags: string[];
  dueAt?: number;
  everyMs?: number;
  cron?: string;
  attempts: number;
  lastError?: string;
  hasWorker: boolean;
}

function stateOf({ dueAt, lastError, attempts, hasWorker, tags }: Task): string {
  if (!dueAt && lastError) return "gave up";
  if (!dueAt && !tags.includes("queue")) return "record";
  if (!hasWorker) return "no worker";
  return attempts === 0 ? "scheduled" : lastError ? "retrying" : "running";
}

function scheduleOf({ dueAt, everyMs, cron, attempts, tags }: Task): string {
  const repeat = cron ? `cron ${cron}` : everyMs && `every ${duration(everyMs)}`;
  return dotted(dueAt && `Due ${moment(dueAt)}`, repeat, attempts && count(attempts, "attempt"), tags.join(", "));
}

export function Tasks({ agent }: ViewProps) {
  const [page, setPage] = useState(1);
  const path = `/agents/${agent.id}/tasks`;
  const list = useLoad(() => get<{ tasks: Task[]; hasMore: boolean }>(path, { page, limit: pageSize }), [page], 3000);
  const rows = ({ tasks }: { tasks: Task[] }) =>
    tasks.map((task) => (
      <li key={task.id}>
        <span class="grow">
          <code class="name">{task.name}</code> <span class="muted">{task.description}</span>
          <span class="detail">{scheduleOf(task)}</span>
          <span class="detail bad verbatim">{task.lastError}</span>
        </span>
        <Badge state={stateOf(task)} />
        <Delete
          what={task.name}
          warning="It does not run again, unless its plugin stores it anew."
          remove={() => send("DELETE", `${path}/${task.id}`).then(list.reload)}
        />
      </li>
    ));
  return (
    <Page title="Tasks">
      <PagedList value={list} page={page} go={setPage} rows={rows}>
        <Empty title="No tasks">
          <p>Work that plugins store for later, or repeat on a schedule, is listed here.</p>
        </Empty>
      </PagedList>
    </Page>
  );
}
