import type { ComponentChildren } from "preact";
import type { Loaded } from "../lib/hooks";
import { Await } from "./states";

export const pageSize = 50;

interface Props<T> {
  value: Loaded<T>;
  rows: (data: T) => ComponentChildren[];
  page: number;
  go: (page: number) => void;
  /** Takes the place of a list without rows. */
  children: ComponentChildren;
}

/** One page of a list that the server holds, and the way to the others. */
export function PagedList<T extends { hasMore: boolean }>({ value, rows, page, go, children }: Props<T>) {
  const items = value.data ? rows(value.data) : [];
  return (
    <Await value={value}>
      {({ hasMore }) => (
        <>
          {items.length ? <ul class="list">{items}</ul> : children}
          {(page > 1 || hasMore) && (
            <nav class="row" aria-label="Pages">
              <button type="button" disabled={page === 1} onClick={() => go(page - 1)}>
                Previous
              </button>
              <span class="muted">Page {page}</span>
              <button type="button" disabled={!hasMore} onClick={() => go(page + 1)}>
                Next
              </button>
            </nav>
          )}
        </>
      )}
    </Await>
  );
}
