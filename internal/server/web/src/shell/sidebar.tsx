import { usePending } from "../chat/approval";
import { newId } from "../lib/api";
import { logIn, token } from "../lib/connection";
import { link, route, viewLink } from "../lib/route";
import { useStore } from "../lib/store";
import type { Agent, Channel } from "../lib/types";
import { Icon, IconButton } from "../ui/icon";
import { NewAgent } from "./agent";
import { ThemeChoice } from "./theme";
import { views } from "./views";

export function Wordmark() {
  return <p class="wordmark">elizago</p>;
}

interface Props {
  agent: Agent;
  agents: Agent[];
  conversations?: Channel[];
  /** Is called for a click on a link, even on that of the page on show. */
  picked: () => void;
}

export function Sidebar({ agent, agents, conversations, picked }: Props) {
  const here = useStore(route);
  const pending = usePending(agent).data?.length;
  const current = (is: boolean) => (is ? "page" : undefined);
  return (
    <div class="sidebar">
      <Wordmark />
      <div class="row tight">
        <select
          class="grow"
          aria-label="Agent"
          value={agent.id}
          onChange={(event) => location.assign(link({ agent: event.currentTarget.value, item: "", run: "" }))}
        >
          {agents.map(({ id, name, status }) => (
            <option key={id} value={id}>
              {status === "active" ? name : `${name} (stopped)`}
            </option>
          ))}
        </select>
        <NewAgent />
      </div>
      <nav aria-label="Views">
        {views.map(({ name, title }) => (
          <a key={name} href={viewLink(name)} aria-current={current(here.view === name)} onClick={picked}>
            <Icon name={name} />
            {title}
            {name === "approvals" && !!pending && <span class="tally">{pending}</span>}
          </a>
        ))}
      </nav>
      <div class="row tight">
        <h2 class="label grow">Conversations</h2>
        <IconButton icon="add" label="New conversation" onClick={() => location.assign(viewLink("chat", newId()))} />
      </div>
      <nav class="conversations" aria-label="Conversations">
        {conversations?.length === 0 && <p class="muted">None yet</p>}
        {conversations?.map(({ id, name }) => (
          <a key={id} href={viewLink("chat", id)} aria-current={current(here.item === id)} onClick={picked}>
            <span class="clip">{name}</span>
          </a>
        ))}
      </nav>
      <div class="row">
        <ThemeChoice />
        {token() && (
          <button type="button" class="quiet small" onClick={() => logIn("")}>
            Log out
          </button>
        )}
      </div>
    </div>
  );
}
