import type { Source } from "./types";

const formats = {
  clock: new Intl.DateTimeFormat(undefined, { hour: "2-digit", minute: "2-digit", hourCycle: "h23" }),
  day: new Intl.DateTimeFormat(undefined, { day: "numeric", month: "short" }),
  utcDay: new Intl.DateTimeFormat(undefined, { day: "numeric", month: "short", timeZone: "UTC" }),
  compact: new Intl.NumberFormat(undefined, { notation: "compact", maximumFractionDigits: 1 }),
};

export const clock = formats.clock.format;
export const day = formats.day.format;
export const utcDay = formats.utcDay.format;
export const compact = formats.compact.format;
export const number = (value: number): string => value.toLocaleString();

/** The time alone for today, and with its day otherwise. */
export function moment(time: number): string {
  const today = new Date(time).toDateString() === new Date().toDateString();
  return today ? clock(time) : `${day(time)}, ${clock(time)}`;
}

const units: [number, string][] = [
  [86_400_000, "d"],
  [3_600_000, "h"],
  [60_000, "min"],
  [1000, "s"],
];

export function duration(ms: number): string {
  const [size, unit] = units.find(([size]) => ms >= size) ?? [1, "ms"];
  const amount = ms / size;
  return amount < 0.1 ? "<0.1 ms" : `${Number(amount.toFixed(amount < 10 ? 1 : 0))} ${unit}`;
}

export const bytes = (size: number): string =>
  size < 1000 ? `${size} B` : size < 1e6 ? `${Math.round(size / 1000)} kB` : `${(size / 1e6).toFixed(1)} MB`;

export const count = (amount: number, noun: string): string => `${number(amount)} ${noun}${amount === 1 ? "" : "s"}`;

/** Puts facts on one line, without those that are absent. */
export const dotted = (...facts: unknown[]): string => facts.filter(Boolean).join(" · ");

export function cite({ title, page, slide, sheet, heading }: Source): string {
  const place = [title, page && `page ${page}`, slide && `slide ${slide}`, sheet && `sheet ${sheet}`];
  return place.filter(Boolean).join(", ") + (heading ? `: ${heading}` : "");
}
