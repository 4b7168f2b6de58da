import type { ComponentChildren } from "preact";
import { number } from "../lib/format";

export function Page(props: { title: string; tools?: ComponentChildren; children: ComponentChildren }) {
  return (
    <>
      <Heading title={props.title}>{props.tools}</Heading>
      <div class="scroll">
        <div class="page">{props.children}</div>
      </div>
    </>
  );
}

export function Heading({ title, children }: { title: string; children?: ComponentChildren }) {
  return (
    <header class="bar">
      <h1>{title}</h1>
      {children}
    </header>
  );
}

export function Section({ title, children }: { title: string; children: ComponentChildren }) {
  return (
    <section class="stack" aria-label={title}>
      <h2 class="label">{title}</h2>
      {children}
    </section>
  );
}

export function Figures({ figures }: { figures: Record<string, string | number> }) {
  return (
    <dl class="figures">
      {Object.entries(figures).map(([name, value]) => (
        <div key={name}>
          <dt class="label">{name}</dt>
          <dd>{typeof value === "number" ? number(value) : value}</dd>
        </div>
      ))}
    </dl>
  );
}

export function Choice<T extends string>(props: { label: string; of: readonly T[]; value: T; set: (to: T) => void }) {
  return (
    <fieldset class="choice" aria-label={props.label}>
      {props.of.map((option) => (
        <button type="button" key={option} aria-pressed={option === props.value} onClick={() => props.set(option)}>
          {option}
        </button>
      ))}
    </fieldset>
  );
}

export function Search({ label, value, set }: { label: string; value: string; set: (text: string) => void }) {
  return (
    <input
      type="search"
      class="grow"
      aria-label={label}
      placeholder={label}
      value={value}
      onInput={(event) => set(event.currentTarget.value)}
    />
  );
}

/** Makes the handler of a form's submission, which the browser is then not to send. */
export const submitting = (take: (fields: FormData) => unknown) => (event: Event) => {
  event.preventDefault();
  take(new FormData(event.currentTarget as HTMLFormElement));
};
