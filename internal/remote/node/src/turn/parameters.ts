// What an action is called with. Its `parameters` are a list in ElizaOS 2.0, and an object keyed by name in 1.x.

import type { Action, ActionResult, HandlerOptions, Memory, State } from "@elizaos/core";
import { type Fields, isEmpty, isObject, isPlainObject, plain } from "../values.ts";

const jsonTypes = new Set(["string", "number", "integer", "boolean", "object", "array", "null"]);

/** Returns the JSON Schema of the arguments, or nothing if the action declares none. */
export function parametersToSchema(parameters: unknown): Fields | undefined {
  const declared = plain(parameters);
  if (!isObject(declared) || Object.keys(declared).length === 0) return undefined;
  if (declared.type === "object") return cleanSchema(declared);
  const entries = Array.isArray(declared) ? declared.map((item) => [item?.name, item]) : Object.entries(declared);
  return cleanSchema({ type: "object", properties: Object.fromEntries(entries.map(toProperty)) });
}

function toProperty([name, declaration]: unknown[]): [unknown, Fields] {
  if (!isObject(declaration)) return [name, { type: declaration }];
  const { name: _name, schema, ...rest } = declaration;
  if (!isObject(schema)) return [name, rest];
  // `required` on the declaration is about the parameter, and on its schema about that object's keys.
  return [name, { description: rest.description, ...schema, isRequired: rest.required === true }];
}

/** Plugins write schemas loosely, as ElizaOS hardly reads them. Vendors and the host are strict. */
function cleanSchema(loose: Fields): Fields {
  const { type, required, isRequired: _isRequired, properties, items, enumValues, defaultValue, ...schema } = loose;
  if ([type].flat().every((name) => jsonTypes.has(name as string))) schema.type = type;
  if (Array.isArray(enumValues) && enumValues.length > 0) schema.enum ??= enumValues;
  if (defaultValue !== undefined) schema.default ??= defaultValue;
  if (!Array.isArray(schema.examples)) delete schema.examples;
  if (type === "array") schema.items = isPlainObject(items) ? cleanSchema(items) : {};
  if (isPlainObject(properties)) {
    const fields = Object.entries(properties).map(([name, field]) => [name, isObject(field) ? field : {}] as const);
    const marked = fields.filter(([, field]) => field.required === true || field.isRequired).map(([name]) => name);
    const names = new Set([...(Array.isArray(required) ? required : []), ...marked]);
    schema.properties = Object.fromEntries(fields.map(([name, field]) => [name, cleanSchema(field)]));
    if (names.size > 0) schema.required = [...names];
  }
  return schema;
}

/** The reverse, for the actions of other processes. */
export function schemaToParameters(schema: Fields | undefined): Fields[] {
  const required = Array.isArray(schema?.required) ? schema.required : [];
  return Object.entries((schema?.properties ?? {}) as Record<string, Fields>).map(([name, property]) => ({
    name,
    description: property.description ?? "",
    required: required.includes(name),
    schema: property,
  }));
}

/** Runs an action with its arguments in each of the three places where plugins look for them. */
export async function withArguments<T>(
  action: Action,
  given: unknown,
  { message, state, options }: { message: Memory; state: State; options: HandlerOptions },
  run: () => Promise<T>,
): Promise<T> {
  const schema = parametersToSchema(action.parameters);
  const parameters = { ...defaultArguments(schema), ...(isObject(given) && given) };
  if (!schema && isEmpty(parameters)) return run();
  const earlier = state.data.actionParams;
  options.parameters = state.data.actionParams = message.content.actionParams = parameters;
  try {
    return await run();
  } finally {
    state.data.actionParams = earlier;
    delete message.content.actionParams;
  }
}

function defaultArguments(schema: Fields | undefined): Fields {
  const properties = Object.entries((schema?.properties ?? {}) as Record<string, Fields>);
  return Object.fromEntries(
    properties.filter(([, property]) => "default" in property).map(([name, property]) => [name, property.default]),
  );
}

/** Gives an action's options. Their plan ends with the current action, as the host may yet plan again. */
export function actionOptions(previousResults: ActionResult[], action: string): HandlerOptions {
  const nameOf = (result: ActionResult) => String(result.data?.actionName);
  const done = previousResults.map((result) => ({
    action: nameOf(result),
    status: result.success ? ("completed" as const) : ("failed" as const),
    result,
  }));
  const steps = [...done, { action, status: "pending" as const }];
  return {
    actionContext: {
      previousResults,
      getPreviousResult: (name) => previousResults.findLast((result) => nameOf(result) === name),
    },
    actionPlan: { thought: "", totalSteps: steps.length, currentStep: steps.length, steps },
  };
}
