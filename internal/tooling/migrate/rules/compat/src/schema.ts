import { isRecord, parseJSON } from "./json";

interface Issue {
  path: PropertyKey[];
  message: string;
}

/** A schema of zod 3. */
export interface Schema {
  safeParse(value: unknown): { success: boolean; data?: unknown; error?: { issues: Issue[] } };
}

/** A schema in the notation of TypeScript, for a prompt. */
export function describeSchema(schema: unknown, depth = 0): string {
  const definition = isRecord(schema) && isRecord(schema._def) ? schema._def : {};
  const inner = (part: unknown) => (depth < 8 ? describeSchema(part, depth + 1) : "unknown");
  const { typeName, shape, values, options, description } = definition;
  const wrapped = definition.innerType ?? definition.schema ?? definition.in;
  let type = String(typeName ?? "unknown")
    .replace("Zod", "")
    .toLowerCase();
  if (typeof shape === "function") {
    const fields = Object.entries(shape()).map(([key, field]) => `${key}: ${inner(field)}`);
    type = `{ ${fields.join(", ")} }`;
  } else if (wrapped) {
    type = inner(wrapped) + (type === "nullable" ? " | null" : /optional|default/.test(type) ? " (optional)" : "");
  } else if (type === "array") {
    type = `Array<${inner(definition.type)}>`;
  } else if (type === "literal") {
    type = JSON.stringify(definition.value);
  } else if (Array.isArray(options)) {
    type = options.map(inner).join(" | ");
  } else if (typeof values === "object" && values) {
    const choices = Object.values(values).map((choice) => JSON.stringify(choice));
    type = choices.join(" | ");
  }
  return description && !type.includes(`/* ${description} */`) ? `${type} /* ${description} */` : type;
}

/** Validates an answer. Where the schema refuses a value, that is read as another type: XML has only text. */
export function fitSchema(schema: Schema, answer: unknown): unknown {
  let result = schema.safeParse(answer);
  const complaint = result.error?.issues.map((issue) => `${issue.path.join(".")}: ${issue.message}`).join("; ");
  for (let round = 0; round < 3 && result.error; round++) {
    const paths = new Map(result.error.issues.map(({ path }) => [path.join("."), path]));
    paths.forEach((path) => {
      retype(answer as Record<PropertyKey, unknown>, path);
    });
    result = schema.safeParse(answer);
  }
  if (!result.success) throw new Error(`the answer does not fit its schema (${complaint})`);
  return result.data;
}

function retype(holder: Record<PropertyKey, unknown>, [key, ...rest]: PropertyKey[]): void {
  if (key === undefined) return;
  const value = holder[key];
  if (rest.length > 0) {
    if (typeof value === "object" && value) retype(value as typeof holder, rest);
  } else if (value === null || value === "") {
    delete holder[key];
  } else if (value === undefined) {
    holder[key] = null;
  } else if (typeof value === "string") {
    holder[key] = parseJSON(/^(true|false)$/i.test(value) ? value.toLowerCase() : value) ?? value;
  } else if (typeof value !== "object") {
    holder[key] = String(value);
  }
}
