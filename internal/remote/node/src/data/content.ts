import type { Content } from "@elizaos/core";
import { isPlainObject, type Json, type JsonObject, whole } from "../values.ts";
import type * as Wire from "../wire.ts";
import { nonEmpty, restKey, text, texts } from "./fields.ts";

// Go keeps a content's unknown keys, but not those of its mention or attachments.
interface NestedRest {
  mentionContext?: JsonObject;
  attachments?: JsonObject[];
}

export function contentToWire(content: Content | string | null | undefined): Wire.Content {
  const copy = whole(content);
  if (!isPlainObject(copy)) return { text: text(copy) };

  const { mentionContext, attachments, ...fields } = copy;
  const wire: Wire.Content = fields;
  for (const key of ["text", "thought", "source", "inReplyTo"] as const) {
    if (key in wire) wire[key] = prose(copy[key]);
  }
  if ("actions" in wire) wire.actions = texts(copy.actions);

  const rest: NestedRest = {};
  if (isPlainObject(mentionContext)) {
    const { isMention, isReply, isThread, ...others } = mentionContext;
    wire.mentionContext = { isMention: !!isMention, isReply: !!isReply, isThread: !!isThread };
    rest.mentionContext = nonEmpty(others);
  }
  if (Array.isArray(attachments)) {
    const parts = attachments.map(splitAttachment).filter((part) => part !== undefined);
    wire.attachments = parts.map((part) => part.known);
    if (parts.some((part) => Object.keys(part.others).length > 0)) rest.attachments = parts.map((part) => part.others);
  }
  if (rest.mentionContext || rest.attachments) wire[restKey] = rest;
  return wire;
}

export function contentFromWire(wire: Wire.Content | null | undefined): Content {
  if (!wire?.[restKey]) return { ...wire } as Content;

  const { [restKey]: packed, ...content } = wire;
  const rest = packed as NestedRest;
  if (rest.mentionContext) {
    const unmentioned = { isMention: false, isReply: false, isThread: false };
    content.mentionContext = { ...rest.mentionContext, ...(content.mentionContext ?? unmentioned) };
  }
  if (content.attachments) {
    content.attachments = content.attachments.map((known, i) => ({ ...rest.attachments?.[i], ...known }));
  }
  return content as Content;
}

/** Keeps an object that a plugin put in place of text readable, rather than losing it. */
function prose(value: Json | undefined): string | undefined {
  return typeof value === "object" && value !== null ? JSON.stringify(value) : text(value);
}

function splitAttachment(attachment: Json): { known: Wire.Attachment; others: JsonObject } | undefined {
  if (typeof attachment === "string") return { known: { url: attachment }, others: {} };
  if (!isPlainObject(attachment)) return undefined;
  const { id, url, title, contentType, source, description, text: words, unread, ...others } = attachment;
  const known = {
    id: text(id),
    url: text(url),
    title: text(title),
    contentType: text(contentType),
    source: text(source),
    description: prose(description),
    text: prose(words),
    unread: prose(unread),
  };
  return { known, others };
}
