import { useState } from "preact/hooks";
import { get, send } from "../lib/api";
import { operator } from "../lib/connection";
import { moment } from "../lib/format";
import { useLoad, useSettled } from "../lib/hooks";
import type { ViewProps } from "../lib/types";
import { Delete } from "../ui/dialog";
import { PagedList, pageSize } from "../ui/list";
import { Choice, Page, Search } from "../ui/page";
import { Empty } from "../ui/states";

interface MemoryPage {
  memories: { id: string; createdAt: number; entityId?: string; content: { text?: string } }[];
  hasMore: boolean;
}

const tables = ["messages", "facts"] as const;

const warning = "The traces that may quote it are deleted too. A conversation keeps showing its own copy.";

export function Memory({ agent }: ViewProps) {
  const [view, setView] = useState({ table: "messages" as (typeof tables)[number], text: "", page: 1 });
  const { table, page } = view;
  const search = useSettled(view.text.trim());
  const path = `/memory/${agent.id}/memories`;
  const found = useLoad(
    () => get<MemoryPage>(path, { tableName: table, search, page, limit: pageSize }),
    [table, search, page],
  );
  const whose = (id = "") => ({ [agent.id]: agent.name, [operator]: "You" })[id] ?? id.slice(0, 8);
  const remove = (id: string) => send("DELETE", `${path}/${id}`).then(found.reload);
  const rows = ({ memories }: MemoryPage) =>
    memories.map(({ id, createdAt, entityId, content }) => (
      <li key={id}>
        <span class="grow">
          <span class="verbatim excerpt">{content.text || "(no text)"}</span>
          <span class="detail">
            {whose(entityId)} · {moment(createdAt)}
          </span>
        </span>
        <Delete what="this memory" warning={warning} remove={() => remove(id)} />
      </li>
    ));
  return (
    <Page
      title="Memory"
      tools={<Choice label="Kind" of={tables} value={table} set={(table) => setView({ ...view, table, page: 1 })} />}
    >
      <Search label={`Search ${table}`} value={view.text} set={(text) => setView({ ...view, text, page: 1 })} />
      <PagedList value={found} page={page} go={(page) => setView({ ...view, page })} rows={rows}>
        <Empty title={search ? "Nothing matches" : `No ${table} yet`}>
          <p>{agent.name} remembers what is said, and draws facts about people from it.</p>
        </Empty>
      </PagedList>
    </Page>
  );
}
