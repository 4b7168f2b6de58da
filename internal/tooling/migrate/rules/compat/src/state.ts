import type { IAgentRuntime, Memory, State, TemplateType, UUID } from "@elizaos/core";
import { isRecord } from "./json";

/** Makes a state of an object with keys of its own, and perhaps a state spread into it. These keys win, as in 0.x. */
export function toState(flat: Record<string, unknown>): State {
  const { values, data, text, ...own } = flat;
  if (!isRecord(values) || !isRecord(data)) return { values: flat, data: {}, text: "" };
  return { values: { ...values, ...own }, data, text: String(text ?? "") };
}

/** Adds values to a state. */
export async function withValues(composed: Promise<State>, values?: Record<string, unknown>): Promise<State> {
  const state = await composed;
  return { ...state, values: { ...state.values, ...values } };
}

/** Brings a state's messages up to date, and keeps what else it holds. */
export async function refreshState(runtime: IAgentRuntime, state: State, message?: Memory): Promise<State> {
  const fresh = await runtime.composeState(message ?? messageOf(runtime, state), ["RECENT_MESSAGES"]);
  const values = { ...fresh.values, ...state.values };
  for (const key of Object.keys(fresh.values ?? {})) {
    if (key.startsWith("recent")) values[key] = fresh.values[key];
  }
  return { ...state, ...fresh, values, data: { ...state.data, ...fresh.data } };
}

/** The messages of the conversation, the newest first as in 0.x. */
export function recentMessagesOf(state: State | undefined): Memory[] {
  const provided = state?.data?.providers?.RECENT_MESSAGES?.data;
  const messages: Memory[] =
    isRecord(provided) && Array.isArray(provided.recentMessages) ? provided.recentMessages : [];
  return [...messages].sort((a, b) => (b.createdAt ?? 0) - (a.createdAt ?? 0));
}

/** Fills in each {{name}} and leaves all other braces alone. Core would read them as Handlebars, and throw. */
export function fillTemplate({ state, template }: { state: State; template: TemplateType }): string {
  const text = typeof template === "function" ? template({ state }) : template;
  return text.replace(/{{(\w+)}}/g, (_match, key: string) => String(state.values?.[key] ?? state[key] ?? ""));
}

/** Puts names in the place of {{user1}}, {{user2}} and so on. */
export function composeRandomUser(template: string, count: number): string {
  const names = ["Ash", "Bo", "Cam", "Dee", "Eli", "Fin", "Gil"];
  return template.replace(/{{user(\d+)}}/g, (match, n: string) =>
    Number(n) <= count ? (names[Number(n) % names.length] ?? match) : match,
  );
}

/** Stands in for the message that a state was composed for, where that is out of reach. */
export function messageOf(runtime: IAgentRuntime, state: State): Memory {
  const [latest] = recentMessagesOf(state);
  const roomId = (state.values?.roomId as UUID | undefined) ?? state.data?.room?.id ?? latest?.roomId;
  if (!roomId) throw new Error("This state belongs to no room. Pass its message to the code that needs it.");
  const entityId = (state.values?.userId as UUID | undefined) ?? latest?.entityId ?? runtime.agentId;
  return { entityId, roomId, content: latest?.content ?? {} };
}
