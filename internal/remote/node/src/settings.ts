// The child's copy of the character and the settings, which plugins read synchronously.

import { isDeepStrictEqual } from "node:util";
import type { Character } from "@elizaos/core";
import type { Context, Runtime } from "./context.ts";
import { type Fields, isObject, isPlainObject, valueAt } from "./values.ts";
import type * as Wire from "./wire.ts";

const defaultConversationLength = 32;
/** Shorter values, such as "true", occur in innocent text. */
const minSecretLength = 8;

export function createSettings({ peer, registry, runtime }: Context, given: Character, settings: Fields) {
  // Go leaves out what is empty, and plugins index into these without looking.
  const character: Character = { settings: {}, secrets: {}, plugins: [], ...given, bio: given.bio ?? [] };
  const asLoaded = structuredClone(character);
  /** What the character held for a setting when another process set it. Only a later edit wins over that. */
  const overridden = new Map<string, unknown>();

  let known = JSON.stringify(characterToWire(character));
  let hostCharacter = characterToWire(structuredClone(given));
  let hostSettings: Fields = {};
  // While a change of ours is on its way, a mirror may be older than what we have.
  let charactersInFlight = 0;
  const settingsInFlight: string[] = [];

  function sendCharacter(): void {
    const current = JSON.stringify(characterToWire(runtime.character));
    if (current === known) return;
    known = current;
    charactersInFlight++;
    registry.enqueue(() => peer.call("setCharacter", JSON.parse(current)).finally(() => charactersInFlight--));
  }
  registry.watch(sendCharacter);

  /** Takes over what other processes have changed since the last mirror. */
  function mirror(next: Wire.Mirror): void {
    sendCharacter();
    if (charactersInFlight === 0) {
      for (const key of changedKeys(hostCharacter, next.character)) {
        const emptied = Array.isArray(hostCharacter[key]) ? [] : undefined;
        Object.assign(runtime.character, { [key]: structuredClone(next.character[key]) ?? emptied });
      }
      known = JSON.stringify(characterToWire(runtime.character));
    }
    for (const name of changedKeys(hostSettings, next.settings ?? {})) {
      if (settingsInFlight.includes(name)) continue;
      settings[name] = next.settings?.[name];
      overridden.set(name, fromCharacter(runtime.character, name));
    }
    [hostCharacter, hostSettings] = [next.character, next.settings ?? {}];
  }

  function lookUp(name: string): unknown {
    const live = fromCharacter(runtime.character, name);
    const earlier = overridden.has(name) ? overridden.get(name) : fromCharacter(asLoaded, name);
    const isEdited = !isObject(live) && live !== earlier;
    if (isEdited) return live;
    if (Object.hasOwn(settings, name)) return settings[name];
    return live ?? valueAt(settings, name);
  }

  const members = {
    character,

    getSetting(name) {
      const value = lookUp(name);
      if (value === "true" || value === "false") return value === "true";
      // Unlike ElizaOS's type, this includes a character's objects, as the plugin guide promises.
      return (value === "" ? null : (value ?? null)) as ReturnType<Runtime["getSetting"]>;
    },

    setSetting(name, value, secret = false) {
      settings[name] = value;
      const home = secret ? "secrets" : "settings";
      const values = runtime.character[home] ?? {};
      if (value === null) delete values[name];
      else values[name] = value;
      Object.assign(runtime.character, { [home]: values });
      settingsInFlight.push(name);
      registry.enqueue(() => peer.call("setSetting", { name, value, secret }).finally(() => settingsInFlight.shift()));
    },

    getConversationLength: () => Number(lookUp("CONVERSATION_LENGTH")) || defaultConversationLength,

    redactSecrets: (text) =>
      Object.entries(secretsOf(runtime.character))
        .map(([name, value]) => ({ name, value: String(value) }))
        .filter(({ value }) => value.length >= minSecretLength)
        .sort((a, b) => b.value.length - a.value.length)
        .reduce((redacted, { name, value }) => redacted.replaceAll(value, () => `[REDACTED:${name}]`), text),
  } satisfies Partial<Runtime>;
  return { members, mirror };
}

function changedKeys(before: Fields, after: Fields): string[] {
  return Object.keys({ ...before, ...after }).filter((key) => !isDeepStrictEqual(before[key], after[key]));
}

function secretsOf({ secrets, settings }: Character): Fields {
  return { ...(isPlainObject(settings?.secrets) ? settings.secrets : {}), ...secrets };
}

function fromCharacter({ secrets, settings }: Character, name: string): unknown {
  const nested = isPlainObject(settings?.secrets) ? settings.secrets[name] : undefined;
  return [secrets?.[name], nested, settings?.[name]].find((value) => value !== undefined && value !== "");
}

function characterToWire({ settings: _settings, secrets: _secrets, bio, ...rest }: Character): Fields {
  return { ...rest, bio: typeof bio === "string" ? [bio] : bio };
}
