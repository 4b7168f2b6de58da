// `runtime.dynamicPromptExecFromState` of ElizaOS 2.0: asks a model for named fields.

import type { IAgentRuntime, State } from "@elizaos/core";
import { type Fields, toText, valueAt } from "../values.ts";

export interface StructuredPrompt {
  state: State;
  params: Fields & { prompt: string | ((context: { state: State }) => string) };
  schema: { field: string; description?: string; required?: boolean }[];
  options?: { modelSize?: "small" | "large"; model?: string; requiredFields?: string[]; maxRetries?: number };
}

/** Returns null if no attempt yields every required field. */
export async function promptForFields(runtime: IAgentRuntime, request: StructuredPrompt): Promise<Fields | null> {
  const { state, params, schema, options = {} } = request;
  const template = typeof params.prompt === "function" ? params.prompt({ state }) : params.prompt;
  const layout = schema.map(({ field, description = "" }) => `  <${field}>${description}</${field}>`).join("\n");
  const prompt = `${fill(template, state)}\n\nAnswer with this XML alone:\n<response>\n${layout}\n</response>`;
  const required = options.requiredFields ?? schema.filter((row) => row.required).map((row) => row.field);
  const type = options.modelSize === "small" ? "TEXT_SMALL" : "TEXT_LARGE";

  for (let attempt = 0; attempt <= (options.maxRetries ?? 1); attempt++) {
    const answer = await runtime.useModel(type, { ...params, prompt, stream: false }, options.model);
    const found = schema.map(({ field }) => [field, element(answer, field)]).filter(([, text]) => text !== undefined);
    const fields = Object.fromEntries(found);
    if (found.length > 0 && required.every((field) => fields[field])) return fields;
  }
  return null;
}

/** Fills in {{name}} and {{dotted.name}}. Handlebars' blocks are left as they are. */
function fill(template: string, state: State): string {
  const scope = { ...state, ...state.values };
  return template.replace(
    /\{{2,3}\s*([\w.]+)\s*\}{2,3}/g,
    (_match, path: string) => toText(valueAt(scope, path)) ?? "",
  );
}

function element(xml: string, name: string): string | undefined {
  const start = xml.indexOf(`<${name}>`);
  const end = xml.indexOf(`</${name}>`, start);
  return start < 0 || end < 0 ? undefined : xml.slice(start + name.length + 2, end).trim();
}
