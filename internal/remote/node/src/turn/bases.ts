// The host sends a turn's state once, and with each call only what differs.

import type { Peer } from "../peer.ts";
import type * as Wire from "../wire.ts";

/** Keeps the shared states, and returns the function that completes a turn from them. */
export function serveBases(peer: Peer): (turn: Wire.Turn) => Wire.Turn {
  const bases = new Map<number, Wire.State>();
  peer.handle({
    share: ({ ref, state }: { ref: number; state: Wire.State }) => bases.set(ref, state),
    unshare: ({ ref }: { ref: number }) => bases.delete(ref),
  });
  return (turn) => {
    if (!turn.base) return turn;
    const base = bases.get(turn.base);
    if (!base) throw new Error("the host has given up this call");
    const values = { ...base.values, ...turn.state?.values };
    const providers = { ...base.providers, ...turn.state?.providers };
    return { ...turn, state: { text: turn.state?.text ?? "", values, providers } };
  };
}
