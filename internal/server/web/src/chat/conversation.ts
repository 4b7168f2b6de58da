import { useEffect, useMemo } from "preact/hooks";
import { get, messageOf, newId, send } from "../lib/api";
import { listen, operator, socket } from "../lib/connection";
import { Store, useStore } from "../lib/store";
import type { Approval, Attachment, Call, Channel, RunList, RunSummary } from "../lib/types";
import { arrange, type Broadcast, type Entry, fromBroadcast, fromStored, type StoredMessage, stepsOf } from "./entries";

const defaultServer = "00000000-0000-0000-0000-000000000000";
const pageSize = 200;
/** A run is accepted a moment after its message is dated. */
const acceptanceMs = 5000;
/** Drafts are dated by no clock of the server's, and stay at the end. */
const last = Number.MAX_SAFE_INTEGER;

export async function listConversations(agent: string): Promise<Channel[]> {
  const path = `/messaging/message-servers/${defaultServer}/channels`;
  const { channels } = await get<{ channels: Channel[] }>(path, { participantId: operator });
  return channels.filter(({ metadata }) => metadata.participantCentralUserIds.includes(agent));
}

export interface Outgoing {
  text: string;
  attachments?: Attachment[];
  call?: Call;
}

export interface Transcript {
  entries: Entry[];
  /** How many of the entries were added above those that were loaded first. */
  earlier: number;
  approvals: ReadonlyMap<string, Approval>;
  /** The runs that wait or are under way. */
  open: string[];
  loaded: boolean;
  hasOlder: boolean;
  error?: string;
}

/** One channel, kept up to date from its history and the socket. */
export class Conversation {
  readonly state = new Store<Transcript>({
    entries: [],
    earlier: 0,
    approvals: new Map(),
    open: [],
    loaded: false,
    hasOlder: false,
  });
  readonly path: string;

  #entries = new Map<string, Entry>();
  #approvals = new Map<string, Approval>();
  /** Whether each run has ended. Once it has, no late answer opens it again. */
  #ended = new Map<string, boolean>();
  /** The times of the oldest message in the first page, and in all pages. */
  #origin = 0;
  #oldest = 0;
  #loadingOlder = false;
  #unconfirmed?: { body: string; id: string };

  constructor(
    readonly agent: string,
    readonly id: string,
  ) {
    this.path = `/messaging/channels/${id}`;
  }

  /** Follows the channel until the returned function is called. */
  follow(): () => void {
    const on = <T>(event: string, listener: (payload: T) => void) =>
      listen<T & { channelId: string }>(event, (payload) => {
        if (payload.channelId !== this.id) return;
        listener(payload);
        this.#publish();
      });
    const join = () => void socket.emit("1", { channelId: this.id });
    const stops = [
      listen("connect", join),
      // Events are not replayed, so the history is read after every join.
      on("channel_joined", () => void this.catchUp()),
      on<Broadcast>("messageBroadcast", (message) => this.#receive(message)),
      on<Chunk>("messageStreamChunk", (chunk) => this.#extendDraft(chunk)),
      on<{ messageId: string }>("messageStreamError", ({ messageId }) => this.#entries.delete(messageId)),
      on<{ messageId: string }>("messageDeleted", ({ messageId }) => this.#entries.delete(messageId)),
      on<{ messageId: string }>("messageComplete", ({ messageId }) => {
        this.#ended.set(messageId, true);
        void this.#attempt(() => this.#readRun(messageId));
      }),
      on("channelCleared", () => this.#entries.clear()),
      on("channelDeleted", () => this.#entries.clear()),
    ];
    if (socket.connected) join();
    return () => {
      for (const stop of stops) stop();
    };
  }

  /** Sends a message, which creates the channel if it is new, and returns the id of its run. */
  async say({ text, attachments, call }: Outgoing): Promise<string> {
    const metadata = {
      isDm: true,
      targetUserId: this.agent,
      targetAgentId: this.agent,
      user_display_name: "User",
      timezone: Intl.DateTimeFormat().resolvedOptions().timeZone,
    };
    const message = { author_id: operator, content: text, source_type: "client_chat", attachments, call, metadata };
    // If the answer was lost, sending the same again must not make a second message.
    const body = JSON.stringify(message);
    if (this.#unconfirmed?.body !== body) this.#unconfirmed = { body, id: newId() };
    const stored = await send<StoredMessage>("POST", `${this.path}/messages`, {
      ...message,
      messageId: this.#unconfirmed.id,
    });
    this.#unconfirmed = undefined;
    this.#put(fromStored(stored));
    this.#noteOpen(stored.id);
    this.#publish();
    return stored.id;
  }

  rename(name: string): Promise<void> {
    return send("PATCH", this.path, { name });
  }

  stop(): Promise<unknown> {
    return Promise.all(this.state.value.open.map((run) => send("POST", `/agents/${this.agent}/runs/${run}/cancel`)));
  }

  /** Reads the newest page. What was loaded before stays, unless there would be a gap. */
  catchUp(): Promise<void> {
    return this.#attempt(async () => {
      const [page] = await Promise.all([this.#readPage(), this.#readApprovals()]);
      const fresh = !this.state.value.loaded || (page.hasMore && !this.#entries.has(page.entries.at(-1)?.key ?? ""));
      for (const [key, entry] of this.#entries) {
        if (entry.at === last || (fresh && entry.at < page.oldest)) this.#entries.delete(key);
      }
      if (fresh) this.#origin = this.#oldest = page.oldest;
      this.#take(page);
      return { loaded: true, hasOlder: fresh ? page.hasMore : this.state.value.hasOlder };
    });
  }

  async loadOlder() {
    if (this.#loadingOlder) return;
    this.#loadingOlder = true;
    await this.#attempt(async () => {
      const page = await this.#readPage(this.#oldest);
      this.#oldest = page.oldest;
      this.#take(page);
      return { hasOlder: page.hasMore };
    });
    this.#loadingOlder = false;
  }

  async #readPage(before?: number): Promise<Page> {
    const { messages, hasMore } = await get<History>(`${this.path}/messages`, { limit: pageSize, before });
    const oldest = messages.at(-1)?.created_at ?? 0;
    const query = {
      roomId: this.id,
      from: oldest,
      to: before && before + acceptanceMs,
      limit: 100,
      includeCalls: true,
    };
    const runs: RunSummary[] = [];
    for (let more = messages.length > 0; more; ) {
      const list = await get<RunList>(`/agents/${this.agent}/runs`, { ...query, offset: runs.length });
      runs.push(...list.runs);
      more = list.hasMore;
    }
    return { entries: messages.map(fromStored), runs, hasMore, oldest };
  }

  /** Reads how a run ended, by the server's clock. One that has just ended is among the newest. */
  async #readRun(id: string) {
    const query = { roomId: this.id, limit: this.state.value.open.length + 5, includeCalls: true };
    const { runs } = await get<RunList>(`/agents/${this.agent}/runs`, query);
    this.#take({ entries: [], runs: runs.filter(({ runId }) => runId === id) });
    return {};
  }

  /** A card is never made from the socket's copy, whose long numbers have been rounded. */
  async #readApprovals() {
    const query = { agentId: this.agent, roomId: this.id, status: "all" };
    for (const approval of (await get<{ approvals: Approval[] }>("/approvals", query)).approvals) {
      if (approval.status !== "pending" || !this.#approvals.has(approval.id))
        this.#approvals.set(approval.id, approval);
    }
    return {};
  }

  #take({ entries, runs }: Pick<Page, "entries" | "runs">) {
    for (const entry of [...entries, ...runs.flatMap(stepsOf)]) this.#put(entry);
    for (const { runId: run, outcome: status, endedAt, error } of runs) {
      if (endedAt === null) {
        this.#noteOpen(run);
        continue;
      }
      this.#ended.set(run, true);
      this.#put({ kind: "ending", key: `${run} ending`, at: endedAt, run, status, error });
    }
  }

  #receive(message: Broadcast) {
    const entry = fromBroadcast(message);
    if (message.approval) void this.#attempt(() => this.#readApprovals());
    if (entry.kind === "message" && entry.settles) this.#noteOpen(entry.settles);
    // An edited message is broadcast again, and begins no run.
    if (entry.run && !this.#entries.has(entry.key) && (entry.kind === "step" || entry.run === entry.key)) {
      this.#noteOpen(entry.run);
    }
    this.#put(entry);
  }

  #extendDraft({ messageId: key, agentId: author, chunk, index }: Chunk) {
    const earlier = this.#entries.get(key);
    if (earlier && (earlier.kind !== "message" || !earlier.draft)) return;
    const text = (index === 0 ? "" : (earlier?.text ?? "…")) + chunk;
    this.#entries.set(key, { kind: "message", key, at: last, author, text, draft: true });
  }

  /** An action keeps the place at which it began. */
  #put(entry: Entry) {
    const earlier = this.#entries.get(entry.key);
    this.#entries.set(entry.key, earlier?.kind === "step" ? { ...entry, at: earlier.at } : entry);
  }

  #noteOpen(run: string) {
    if (!this.#ended.has(run)) this.#ended.set(run, false);
  }

  async #attempt(work: () => Promise<Partial<Transcript>>) {
    this.#publish(await work().then(withoutError, (error) => ({ error: messageOf(error) })));
  }

  #publish(changes: Partial<Transcript> = {}) {
    const all = arrange([...this.#entries.values()]);
    const answered = new Set(all.flatMap((e) => (e.kind === "message" && e.run !== e.key ? [e.run] : [])));
    // A turn that ended well is known by its reply.
    const wentWell = ["completed", "awaiting_approval"];
    const entries = all.filter((e) => e.kind !== "ending" || !wentWell.includes(e.status) || !answered.has(e.run));
    this.state.value = {
      ...this.state.value,
      ...changes,
      entries,
      earlier: entries.filter(({ at }) => at < this.#origin).length,
      approvals: this.#approvals,
      open: [...this.#ended].flatMap(([run, ended]) => (ended ? [] : [run])),
    };
  }
}

const withoutError = (changes: Partial<Transcript>) => ({ ...changes, error: undefined });

interface History {
  messages: StoredMessage[];
  hasMore: boolean;
}

interface Page {
  /** Newest first. */
  entries: Entry[];
  runs: RunSummary[];
  hasMore: boolean;
  oldest: number;
}

interface Chunk {
  messageId: string;
  agentId: string;
  chunk: string;
  index: number;
}

export function useConversation(agent: string, id: string): [Conversation, Transcript] {
  const conversation = useMemo(() => new Conversation(agent, id), [agent, id]);
  useEffect(() => conversation.follow(), [conversation]);
  return [conversation, useStore(conversation.state)];
}
