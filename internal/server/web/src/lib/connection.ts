import { io } from "socket.io-client";
import { Store } from "./store";

/** The console is one person in every browser, so its conversations follow the operator. */
export const operator = "c0a501e0-0000-4000-8000-000000000001";

const tokenKey = "elizago.token";

/** The token is kept for this tab alone, out of reach of the pages that plugins serve in others. */
export const token = (): string => sessionStorage.getItem(tokenKey) ?? "";

export interface Connection {
  state: "connecting" | "online" | "offline" | "locked";
  /** Counts the connections, so that views know when they may have missed something. */
  epoch: number;
}

export const connection = new Store<Connection>({ state: "connecting", epoch: 0 });

export const socket = io({
  transports: ["websocket", "polling"],
  tryAllTransports: true,
  reconnectionDelay: 300,
  reconnectionDelayMax: 3000,
  auth: (send) => send({ entityId: operator, apiKey: token() }),
});

function setState(state: Connection["state"]) {
  connection.value = { state, epoch: connection.value.epoch + Number(state === "online") };
}

socket.on("connect", () => setState("online"));
// A socket stays active unless the server itself has refused the handshake.
socket.on("connect_error", () => setState(socket.active ? "offline" : "locked"));
socket.on("disconnect", (reason) => {
  if (reason === "io client disconnect") return;
  setState("offline");
  if (!socket.active) socket.connect();
});

/** Tries a token. An empty one logs out. */
export function logIn(secret: string) {
  sessionStorage.setItem(tokenKey, secret);
  connection.value = { state: "connecting", epoch: 0 };
  socket.disconnect().connect();
}

/** Listens until the returned function is called. */
export function listen<T>(event: string, listener: (payload: T) => void): () => void {
  socket.on(event, listener);
  return () => void socket.off(event, listener);
}
