import { type Content, type IAgentRuntime, parseKeyValueXml, type TextGenerationModelType } from "@elizaos/core";
import { type Parsed, parseJSON, parseJSONObjectFromText, parseJsonArrayFromText } from "./json";
import { describeSchema, fitSchema, type Schema } from "./schema";
import { parseBooleanFromText } from "./settings";

export interface Question {
  runtime: IAgentRuntime;
  prompt: string;
  modelType: TextGenerationModelType;
  stopSequences?: string[];
}

/** Set where the prompt asks for XML. It has the types of the fields that are not text. */
export type XmlFields = Record<string, "number" | "boolean">;

/** How often the model is asked for an answer that can be read. 0.x had no limit. */
const ATTEMPTS = 3;

async function ask<T>(question: Question, read: (answer: string) => T | null): Promise<T> {
  const { runtime, prompt, modelType, stopSequences } = question;
  let problem = "";
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    const answer = await runtime.useModel(modelType, { prompt, stopSequences });
    try {
      const value = read(answer);
      if (value !== null) return value;
      problem = "the answer is not in the format that the prompt asks for";
    } catch (error) {
      problem = error instanceof Error ? error.message : String(error);
    }
  }
  throw new Error(`The model gave no usable answer in ${ATTEMPTS} attempts: ${problem}`);
}

/** Reads XML and JSON alike, since a character may replace a template with one of its own. */
function readFields(answer: string, xml?: XmlFields): Record<string, unknown> | null {
  const json = xml && answer.includes("<response>") ? null : parseJSONObjectFromText(answer);
  if (json || !(xml || answer.includes("<response>"))) return json;
  // Core's parser skips <key/>, and gives a few keys a meaning of its own. So those get a mark.
  const marked = answer.replace(/<([\w-]+)\s*\/>/g, "<$1></$1>");
  const parsed = parseKeyValueXml<Record<string, string>>(marked.replace(RESERVED_TAG, "<$1_$2>"));
  if (!parsed) return null;
  const fields: Record<string, unknown> = {};
  for (const [tag, text] of Object.entries(parsed)) {
    const key = tag.replace(/^_(actions|providers|evaluators|simple)$/, "$1");
    const type = xml?.[key];
    const typed = parseJSON(text.toLowerCase());
    if (text === "null" || (text === "" && type)) fields[key] = null;
    else if (type === "number" && /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i.test(text)) fields[key] = Number(text);
    else if (type === "boolean" && typeof typed !== type) throw new Error(`${key} is neither true nor false`);
    else fields[key] = type === "boolean" ? typed : text;
  }
  return fields;
}

const RESERVED_TAG = /<(\/?)(actions|providers|evaluators|simple)>/g;

/** Asks for an object that fits a schema. The prompt gets the schema, since 1.x does not pass it on. */
export async function askForObject(
  question: Question & { schema?: Schema; xml?: XmlFields },
): Promise<{ object: unknown }> {
  const { schema, xml } = question;
  if (!schema) return { object: await askForFields(question) };
  const format = xml ? "a <response> block that has a tag for each field" : "one JSON value";
  const prompt = `${question.prompt}\n\nAnswer with ${format} of this type:\n${describeSchema(schema)}`;
  const isList = describeSchema(schema).startsWith("Array<");
  return ask({ ...question, prompt }, (answer) => {
    const value = isList ? parseJsonArrayFromText(answer) : readFields(answer, xml);
    return value && { object: fitSchema(schema, value) };
  });
}

/** Asks for the fields that the prompt names. */
export function askForFields(question: Question & { xml?: XmlFields }): Promise<Parsed> {
  return ask(question, (answer) => readFields(answer, question.xml));
}

/** Asks for a message. */
export async function askForContent(question: Question & { xml?: XmlFields }): Promise<Content> {
  const content: Content = await askForFields(question);
  return typeof content.action === "string" ? { actions: [content.action], ...content } : content;
}

/** Asks for a JSON array. */
export function askForList(question: Question): Promise<Parsed[]> {
  return ask(question, parseJsonArrayFromText);
}

/** Asks for yes or no. */
export function askYesOrNo(question: Question): Promise<boolean> {
  return ask(question, (answer) => {
    const word = /^\W*(yes|no|y|n|true|false)\b/i.exec(answer)?.[1];
    return word ? parseBooleanFromText(word) : null;
  });
}

/** Asks whether the agent should answer. */
export function askShouldRespond(question: Question): Promise<"RESPOND" | "IGNORE" | "STOP"> {
  const choices = ["RESPOND", "IGNORE", "STOP"] as const;
  return ask(question, (answer) => {
    const first = /^\W*(\w+)/.exec(answer)?.[1]?.toUpperCase();
    return choices.find((choice) => choice === first) ?? choices.find((choice) => answer.includes(choice)) ?? null;
  });
}

export const shouldRespondFooter = `
Decide what {{agentName}} does now, and give that one word: RESPOND to answer, IGNORE to say nothing, or STOP to leave the conversation.`;

export const messageCompletionFooter = `
Give one JSON object and nothing else. "text" is what {{agentName}} says, and "action" names one of the available actions:
{ "text": "...", "action": "..." }
`;

export const stringArrayFooter = `
Give one JSON array of strings and nothing else.`;
