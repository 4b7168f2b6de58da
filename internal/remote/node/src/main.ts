// The child process that runs an agent's TypeScript plugins. See docs/protocol.md.

import { connect } from "node:net";
import { serveLifecycle } from "./lifecycle.ts";
import { createLogger } from "./logger.ts";
import { Peer } from "./peer.ts";
import { softenPermissions } from "./permissions.ts";

const { ELIZAGO_PLUGIN_PORT: port, ELIZAGO_PLUGIN_TOKEN: token } = process.env;
if (!port || !token) {
  console.error("Elizago starts this script itself: run `elizago start --plugin PATH`.");
  process.exit(2);
}
// Programs that a plugin starts have no business with the connection.
delete process.env.ELIZAGO_PLUGIN_PORT;
delete process.env.ELIZAGO_PLUGIN_TOKEN;
softenPermissions();

const socket = connect({ host: "127.0.0.1", port: Number(port) }).setNoDelay(true);
socket.on("error", (error) => console.error(`The connection to Elizago failed: ${error.message}`));
// A plugin's timers and sockets would keep the process alive for ever.
socket.on("close", (failed) => process.exit(failed ? 1 : 0));

const peer = new Peer(socket);
peer.notify("hello", { protocol: 1, token });
serveLifecycle(peer, token);

// Ctrl-C reaches the whole process group, and Elizago then stops the plugins in order.
process.on("SIGINT", () => {});
process.on("unhandledRejection", (reason) => {
  createLogger(peer, "error").error({ error: reason }, "a plugin left a rejected promise unhandled");
});
