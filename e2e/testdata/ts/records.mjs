// Each route stores something, and answers with what it reads back.
import { EventEmitter } from "node:events";

const note = "00000000-0000-0000-0000-00000000000a";

class Position {
  constructor(amount) {
    this.amount = amount;
  }
  double() {
    return 2 * this.amount;
  }
}

class Client {
  constructor(link) {
    this.token = "private";
    this.link = link ?? this;
  }
  send() {}
}

const nested = (levels) => (levels ? { in: nested(levels - 1) } : "bottom");
const bottom = (value) => (value?.in ? bottom(value.in) : value);

async function cached(runtime, value) {
  await runtime.setCache("value", value);
  return runtime.getCache("value");
}

const probes = {
  answer: () => [new Position(1)],

  async instances(runtime) {
    const position = new Position(2);
    await runtime.createMemory({ id: note, content: { text: "x", position }, metadata: { position } }, "notes");
    const { content, metadata } = await runtime.getMemoryById(note);
    return [await cached(runtime, position), content.position, metadata.position];
  },

  clients: (runtime) =>
    cached(runtime, [new Client(), new Client(runtime), new Client(new EventEmitter()), runtime, "kept"]),

  keys: async (runtime) => Object.keys(await cached(runtime, JSON.parse('{"__proto__": 1}'))),
  deep: async (runtime) => [bottom(await cached(runtime, nested(100)))],
  long: async (runtime) => [(await cached(runtime, Array(1_000_001).fill(0))).length],

  async excess(runtime) {
    await cached(runtime, "earlier");
    const refusal = await runtime.setCache("value", nested(300)).catch((error) => error.message);
    return [await runtime.getCache("value"), refusal];
  },

  async edits(runtime, { task }) {
    for (let n = 1; n <= 40; n++) await runtime.updateTask(task, { description: `edit ${n}` });
    return (await runtime.getTask(task)).description;
  },

  async relationship(runtime, { source }) {
    const [{ id }] = await runtime.getRelationships({ entityId: source });
    const found = await runtime.getRelationshipsByIds([id]);
    await runtime.deleteRelationships([id]);
    return [found.map(({ tags }) => tags), await runtime.getRelationships({ entityId: source })];
  },
};

export default {
  name: "records",
  routes: Object.entries(probes).map(([name, probe]) => ({
    type: "GET",
    path: `/${name}`,
    handler: async (req, res, runtime) => res.json(await probe(runtime, req.query)),
  })),
};
