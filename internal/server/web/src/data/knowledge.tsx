import { useState } from "preact/hooks";
import { get, send, upload } from "../lib/api";
import { bytes, cite, count, moment } from "../lib/format";
import { useLoad, useSettled, useWork } from "../lib/hooks";
import { viewLink } from "../lib/route";
import type { Source, ViewProps } from "../lib/types";
import { Delete } from "../ui/dialog";
import { dropping, FileButton } from "../ui/files";
import { PagedList, pageSize } from "../ui/list";
import { Page, Search } from "../ui/page";
import { Await, Empty, Failure, Loading } from "../ui/states";

interface Document {
  id: string;
  createdAt: string;
  metadata?: { filename?: string; origin?: string; size?: number; fragments?: number };
}

type DocumentPage = { memories: Document[]; totalFound: number };

interface Status {
  loading: boolean;
  error?: string;
  failures: { source: string; error: string }[] | null;
}

interface Passage {
  id: string;
  content: { text: string };
  metadata: Omit<Source, "title"> & { documentFilename: string };
}

interface Receipt {
  filename: string;
  error?: string;
  replaced?: boolean;
}

export function Knowledge({ agent, report }: ViewProps) {
  if (report.plugins.some(({ name }) => name === "knowledge")) {
    return <Library path={`/agents/${agent.id}/plugins/knowledge`} />;
  }
  return (
    <Page title="Knowledge">
      <Empty title={`${agent.name} reads no documents`}>
        <p>
          Add <code>knowledge</code> to the plugins of its <a href={viewLink("character")}>character</a>.
        </p>
      </Empty>
    </Page>
  );
}

async function loadPage(path: string, page: number) {
  const found = await get<DocumentPage>(`${path}/documents`, { limit: pageSize, offset: (page - 1) * pageSize });
  return { ...found, hasMore: page * pageSize < found.totalFound };
}

function Library({ path }: { path: string }) {
  const [text, setText] = useState("");
  const [page, setPage] = useState(1);
  const [replaced, setReplaced] = useState<Receipt[]>([]);
  const search = useSettled(text.trim());
  const work = useWork();
  const status = useLoad(() => get<Status>(`${path}/status`), [], 5000).data;
  const documents = useLoad(() => loadPage(path, page), [page], 5000);

  const add = (files: File[]) =>
    work.run(async () => {
      const receipts = await upload<Receipt[]>(`${path}/documents`, files);
      documents.reload();
      setReplaced(receipts.filter((receipt) => receipt.replaced));
      const failures = receipts.flatMap(({ filename, error }) => (error ? [`${filename}: ${error}`] : []));
      if (failures.length) throw new Error(failures.join("\n"));
    });

  const remove = (id: string) => send("DELETE", `${path}/documents/${id}`).then(documents.reload);
  const rows = ({ memories }: DocumentPage) =>
    memories.map((document) => <Row key={document.id} document={document} remove={() => remove(document.id)} />);
  const unread = status?.failures?.map(({ source, error }) => `${source}: ${error}`).join("\n");
  return (
    <Page
      title="Knowledge"
      tools={
        <FileButton label="Upload documents" class="primary" disabled={work.busy} take={add}>
          Upload
        </FileButton>
      }
    >
      <div class="stack" {...dropping(add)}>
        <Search label="Search the documents as the agent does" value={text} set={setText} />
        {(work.busy || status?.loading) && <Loading what="Reading documents" />}
        {replaced.map(({ filename }) => (
          <p key={filename} role="status" class="muted">
            {filename} took the place of an earlier document of that name.
          </p>
        ))}
        <Failure error={work.error} />
        <Failure error={status?.error ?? unread} />
        {search ? (
          <Passages path={path} search={search} />
        ) : (
          <PagedList value={documents} page={page} go={setPage} rows={rows}>
            <Empty title="No documents yet">
              <p>Drop PDF, Office or text files here. Anyone who talks to the agent can learn from them.</p>
            </Empty>
          </PagedList>
        )}
      </div>
    </Page>
  );
}

function Row({ document, remove }: { document: Document; remove: () => Promise<unknown> }) {
  const { filename = "Untitled", origin, size = 0, fragments = 0 } = document.metadata ?? {};
  return (
    <li>
      <span class="grow">
        {filename}
        <span class="detail">
          {bytes(size)} · {count(fragments, "passage")} · {moment(Date.parse(document.createdAt))}
        </span>
      </span>
      {origin === "upload" ? (
        <Delete what={filename} warning="The agent no longer answers from it." remove={remove} />
      ) : (
        <span class="muted small">from the character</span>
      )}
    </li>
  );
}

function Passages({ path, search }: { path: string; search: string }) {
  const found = useLoad(() => get<{ results: Passage[] }>(`${path}/search`, { q: search }), [search]);
  return (
    <Await value={found}>
      {({ results }) =>
        results.length ? (
          <ul class="list">
            {results.map(({ id, content, metadata }) => (
              <li key={id}>
                <span class="grow">
                  <span class="verbatim">{content.text}</span>
                  <span class="detail">{cite({ ...metadata, title: metadata.documentFilename })}</span>
                </span>
              </li>
            ))}
          </ul>
        ) : (
          <Empty title="No passage matches" />
        )
      }
    </Await>
  );
}
