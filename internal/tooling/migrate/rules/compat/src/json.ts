/** What JSON.parse returns. 0.x typed such values this way too, and the code that gets them checks them. */
export type Parsed = ReturnType<typeof JSON.parse>;

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function parseJSON(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** The first JSON value that opens with a bracket, in a fenced block if there is one. */
function findJSON(answer: string, open: "{" | "["): unknown {
  const close = open === "{" ? "}" : "]";
  for (const text of [/```(?:json)?([\s\S]*?)```/.exec(answer)?.[1] ?? "", answer]) {
    let start = 0;
    let depth = 0;
    // Brackets in a string do not count, and neither do quotation marks in the prose around.
    const token = /"(?:[^"\\\n]|\\.)*"|[[\]{}]/g;
    for (let match = token.exec(text); match; match = token.exec(text)) {
      if (depth === 0 && match[0].length > 1) token.lastIndex = match.index + 1;
      if (match[0] === open && depth++ === 0) start = match.index;
      if (match[0] !== close || depth === 0 || --depth > 0) continue;
      const value = parseJSON(text.slice(start, match.index + 1));
      if (value !== undefined) return value;
    }
  }
  return undefined;
}

/** The JSON object in a text, or null. Core's function of this name loses numbers and nested objects. */
export function parseJSONObjectFromText(text: string): Record<string, Parsed> | null {
  const value = findJSON(text, "{");
  return isRecord(value) ? value : null;
}

/** The JSON array in a text, or null. */
export function parseJsonArrayFromText(text: string): Parsed {
  return findJSON(text, "[") ?? null;
}
