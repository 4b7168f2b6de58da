// What an action of ElizaOS asks of whoever wants it run.

import type { Action } from "@elizaos/core";
import { isPlainObject } from "../values.ts";
import type * as Wire from "../wire.ts";

const ladder = ["NONE", "ADMIN", "OWNER", "OPERATOR"] as const satisfies Wire.Role[];
const operator = ladder.length - 1;

/** ElizaOS 2.0 ranks a stranger as GUEST, below USER and MEMBER. The next role that we have is ADMIN. */
const needs = new Map(Object.entries({ NONE: 0, GUEST: 0, USER: 1, MEMBER: 1, ADMIN: 1, OWNER: 2 }));
/** The lowest role that is left when one is barred. */
const above = new Map(Object.entries({ NONE: 1, GUEST: 1, USER: 1, MEMBER: 1, ADMIN: 2 }));

function rank(table: Map<string, number>, role: unknown): number {
  return table.get(String(role).trim().toUpperCase()) ?? operator;
}

function ranks(table: Map<string, number>, roles: unknown): number[] {
  return Array.isArray(roles) ? roles.map((role) => rank(table, role)) : roles == null ? [] : [operator];
}

/** A gate that we cannot read lets only the operator through. */
function rankOfGate(gate: unknown): number {
  if (gate == null) return 0;
  if (!isPlainObject(gate)) return operator;
  const { minRole, roles, anyOf, allOf, noneOf, ...unknown } = gate;
  if (Object.keys(unknown).length > 0) return operator;
  const alternatives = [...ranks(needs, roles), ...ranks(needs, anyOf)];
  return Math.max(
    minRole == null ? 0 : rank(needs, minRole),
    alternatives.length > 0 ? Math.min(...alternatives) : 0,
    ...ranks(needs, allOf),
    ...ranks(above, noneOf),
  );
}

export function roleOf({ roleGate, contextGate }: Action): Wire.Role | undefined {
  const needed = Math.max(rankOfGate(roleGate), rankOfGate(isPlainObject(contextGate) ? contextGate.roleGate : null));
  return needed > 0 ? ladder[needed] : undefined;
}

/** The actions of plugin-mcp reach any tool, and do not say which of them only read. */
export function approvalBelow(action: Action): Wire.Role | undefined {
  const callsTools = "_mcpMeta" in action || [action.name, ...(action.similes ?? [])].includes("CALL_MCP_TOOL");
  return callsTools ? "ADMIN" : undefined;
}
