import { send } from "../lib/api";
import { count, dotted } from "../lib/format";
import { useWork } from "../lib/hooks";
import { viewLink } from "../lib/route";
import type { Plugin, ViewProps } from "../lib/types";
import { Page, Section } from "../ui/page";
import { Badge, Failure } from "../ui/states";
import { Log } from "./log";
import { kinds, PluginPage } from "./plugin";

export function Plugins(props: ViewProps) {
  const { agent, report, item, refresh } = props;
  const work = useWork();
  const chosen = report.plugins.find(({ name }) => name === item);
  if (chosen) return <PluginPage key={chosen.name} {...props} plugin={chosen} />;
  const stop = () => work.run(() => send("POST", `/agents/${agent.id}/stop`).then(refresh));
  return (
    <Page
      title="Plugins"
      tools={
        <button type="button" disabled={work.busy} onClick={stop}>
          Stop the agent
        </button>
      }
    >
      <Failure error={work.error} />
      <ul class="list">
        {report.notFound.map((name) => (
          <li key={name}>
            <span class="grow">
              <code class="name">{name}</code>
              <span class="detail">
                The character names it, but it is neither linked in nor installed. Add it with{" "}
                <code>elizago plugins add</code>, and start the agent again.
              </span>
            </span>
            <Badge state="not found" />
          </li>
        ))}
        {report.plugins.map((plugin) => (
          <li key={plugin.name}>
            <a href={viewLink("plugins", plugin.name)}>
              <span class="grow">
                <code class="name">{plugin.name}</code> <span class="muted">{plugin.description}</span>
                <span class="detail">{summarise(plugin)}</span>
              </span>
              <Badge state={plugin.health} />
            </a>
          </li>
        ))}
      </ul>
      <Section title="Log">
        <Log agent={agent.id} />
      </Section>
    </Page>
  );
}

function summarise({ kind, components, process }: Plugin): string {
  const counts = [...Map.groupBy(components, (component) => component.kind)].map(([of, all]) => count(all.length, of));
  return dotted(kinds[kind], counts.join(", "), process?.restarts && count(process.restarts, "restart"));
}
