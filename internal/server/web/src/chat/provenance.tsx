import { cite } from "../lib/format";
import type { Source } from "../lib/types";
import { Link } from "../ui/markdown";

/** What a reply draws on, and which attachments it could not. */
export function Provenance({ sources = [], unread = [] }: { sources?: Source[]; unread?: string[] }) {
  if (sources.length + unread.length === 0) return null;
  return (
    <ul class="provenance">
      {unread.map((line) => (
        <li key={line} class="bad">
          Not read: {line}
        </li>
      ))}
      {sources.map((source) => (
        <li key={cite(source)} class="muted">
          Source: {source.url ? <Link to={source.url}>{cite(source)}</Link> : cite(source)}
        </li>
      ))}
    </ul>
  );
}
