import { get } from "../lib/api";
import { token } from "../lib/connection";
import { useLoad } from "../lib/hooks";
import { Section } from "../ui/page";
import { Failure } from "../ui/states";

export function Panels({ agent, plugin }: { agent: string; plugin: string }) {
  const panels = useLoad(() => get<{ name: string; path: string }[]>(`/agents/${agent}/panels`), []);
  const own = panels.data?.filter(({ path }) => decodeURI(path).startsWith(`/api/agents/${agent}/plugins/${plugin}/`));
  // A panel shares the console's origin, and could read its token. Without a token the server
  // refuses a sandboxed page's requests, and sends a child's page to a host of its own instead.
  const sandbox = token() ? "allow-scripts allow-forms allow-downloads" : undefined;
  return (
    <>
      <Failure error={panels.error} retry={panels.reload} />
      {own?.map(({ name, path }) => (
        <Section key={path} title={`Panel: ${name}`}>
          <iframe title={name} src={path} sandbox={sandbox} />
          <a href={path} target="_blank" rel="noopener">
            Open in a tab of its own
          </a>
        </Section>
      ))}
    </>
  );
}
