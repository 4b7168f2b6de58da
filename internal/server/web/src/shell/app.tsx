import { useErrorBoundary } from "preact/hooks";
import { connection, logIn, token } from "../lib/connection";
import { useStore } from "../lib/store";
import { submitting } from "../ui/page";
import { Failure, Loading } from "../ui/states";
import { Shell } from "./shell";
import { Wordmark } from "./sidebar";

export function App() {
  const { state, epoch } = useStore(connection);
  const [fault, recover] = useErrorBoundary((error) => console.error(error));
  if (!fault && epoch > 0 && state !== "locked") return <Shell />;
  return (
    <main class="door">
      <div class="stack">
        <Wordmark />
        {fault ? (
          <Failure error={`The console failed: ${fault}`} retry={recover} />
        ) : state === "locked" ? (
          <Login />
        ) : (
          <Loading what={state === "offline" ? "The server does not answer. Trying again" : "Connecting"} />
        )}
      </div>
    </main>
  );
}

function Login() {
  return (
    <form class="stack" onSubmit={submitting((fields) => logIn(String(fields.get("token")).trim()))}>
      <label class="field">
        Server token
        <input name="token" type="password" autocomplete="current-password" required ref={focus} />
      </label>
      <p class="muted">
        This is the value of <code>ELIZA_SERVER_AUTH_TOKEN</code>. It is kept until you close this tab.
      </p>
      <Failure error={token() && "The server did not accept that token."} />
      <button type="submit" class="primary">
        Log in
      </button>
    </form>
  );
}

const focus = (input: HTMLInputElement | null) => queueMicrotask(() => input?.focus());
