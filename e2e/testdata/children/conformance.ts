// The twin of conformance() in conformance_plugin_test.go. It imports nothing, so it needs no packages.
const elsewhere = "00000000-0000-0000-0000-00000000000e";
const user = "00000000-0000-0000-0000-00000000000f";

const saying = (name, text, validate = async () => true) => ({
  name,
  description: name,
  validate,
  handler: async (runtime, message, state, _options, callback) => {
    await callback({ text: await text(runtime, message, state) });
  },
});

const report = (runtime, text) =>
  fetch(`${runtime.getSetting("OPENAI_BASE_URL")}/report`, { method: "POST", body: text });

const compass = (text) => (text === "north" ? [0, 1] : [1, 0]);

class Counter {
  static serviceType = "counter";
  constructor(
    private runtime,
    public n: number,
  ) {}
  static async start(runtime) {
    return new Counter(runtime, (await runtime.getCache("count")) ?? 0);
  }
  async stop() {
    await this.runtime.setCache("count", this.n);
  }
}

export default {
  name: "conformance",
  description: "The same plugin in every kind of process",
  config: { GREETING: "Hello", MARK: "." },
  async init(config, runtime) {
    runtime.registerAction(
      saying(
        "GREET",
        () => `${config.GREETING} from ${runtime.character.name}${config.MARK} ${runtime.getSetting("FLAG") === true}`,
      ),
    );
    runtime.registerTaskWorker({
      name: "chore",
      execute: (_runtime, _options, task) => report(runtime, `did ${task.metadata.what}`),
    });
    runtime.registerSendHandler("pigeon", (_runtime, _target, content) => report(runtime, `flew ${content.text}`));
  },
  services: [Counter],
  providers: [
    {
      name: "EARLY",
      position: -5,
      get: async (_runtime, message) => ({ values: { length: message.content.text.length } }),
    },
    {
      name: "LATE",
      position: 5,
      get: async (_runtime, _message, state) => ({ text: `length is ${state.values.length}` }),
    },
    {
      name: "BROKEN",
      get: async () => {
        throw new Error("broken");
      },
    },
    {
      name: "SHOUTED",
      private: true,
      get: async (runtime) => {
        const pieces = [];
        await runtime.useModel("TEXT_SMALL", { prompt: "a b c", onStreamChunk: (piece) => void pieces.push(piece) });
        return { text: pieces.join("|") };
      },
    },
  ],
  priority: 5,
  models: {
    TEXT_SMALL: async (_runtime, params) => ({
      textStream: (async function* () {
        yield* params.prompt.toUpperCase().split(" ");
      })(),
      text: Promise.resolve("ABC"),
      usage: Promise.resolve(undefined),
      finishReason: Promise.resolve("stop"),
    }),
    TEXT_EMBEDDING: async (_runtime, params) => compass(params?.text),
    TEXT_TO_SPEECH: async () => Buffer.from([0, 10, 255]),
  },
  actions: [
    saying(
      "PROCESS",
      (_runtime, _message, state) => `processed ${state.values.pending}`,
      async (_runtime, _message, state) => Boolean(state?.values.pending),
    ),
    {
      name: "ADD",
      description: "Add",
      parameters: ["a", "b"].map((name) => ({ name, description: name, required: true, schema: { type: "integer" } })),
      validate: async () => true,
      handler: async (_runtime, _message, _state, { parameters }, callback) => {
        callback({ text: "adding" });
        callback({ text: String(parameters.a + parameters.b) });
      },
    },
    {
      name: "FETCH",
      description: "Fetch",
      validate: async () => true,
      handler: async () => ({
        success: true,
        text: "fetched",
        values: { pending: 3, live: () => {} },
        continueChain: true,
      }),
    },
    {
      name: "FAIL",
      description: "Fail",
      validate: async () => true,
      handler: async () => ({ success: false, error: "out of stock" }),
    },
    saying("THROW", () => {
      throw new Error("boom");
    }),
    saying("STALL", () => new Promise(() => {})),
    saying("COUNT", (runtime) => `count ${++runtime.getService("counter").n}`),
    saying("NEST", async (runtime, message) => (await runtime.composeState(message, ["SHOUTED"], true)).text),
    saying("SPEAK", async (runtime) =>
      Buffer.from(await runtime.useModel("TEXT_TO_SPEECH", { text: "hi" })).toString("hex"),
    ),
    saying("REMEMBER", async (runtime, { roomId, entityId }) => {
      await runtime.createMemory({ roomId, entityId, content: { text: "é", n: 1 } }, "notes");
      const notes = await runtime.getMemories({ tableName: "notes", roomId });
      return `${notes.length} ${notes[0].content.text} ${notes[0].content.n}`;
    }),
    saying("NEAREST", async (runtime, { roomId, entityId }) => {
      for (const text of ["north", "south"]) {
        await runtime.createMemory({ roomId, entityId, content: { text }, embedding: compass(text) }, "places");
      }
      const matches = await runtime.searchMemories({ tableName: "places", embedding: compass("north"), count: 1 });
      return `${matches.length} ${matches[0].content.text}`;
    }),
    saying("PATCH", async (runtime) => {
      const patches = [{ name: "loft" }, { channelId: "7" }];
      await Promise.all(patches.map((patch) => runtime.updateRoom({ id: elsewhere, ...patch })));
      const room = await runtime.getRoom(elsewhere);
      return `${room.name} ${room.channelId} ${room.source}`;
    }),
    saying("BECOME", (runtime) => {
      runtime.character.system = "You keep a lighthouse.";
      return runtime.character.system;
    }),
    saying("CONFIGURE", (runtime) => {
      runtime.setSetting("MARK", "?");
      runtime.setSetting("DOOR", "open-sesame-123", true);
      return `${runtime.getSetting("MARK")} ${runtime.getSetting("DOOR").length}`;
    }),
    saying("LEAK", (runtime) => {
      throw new Error(`the door refused ${runtime.getSetting("DOOR")}`);
    }),
    saying("LIST", (runtime) =>
      runtime.actions.flatMap(({ name }) => (name === "IGNORE" || name === "GREET" ? name : [])).join(" "),
    ),
    saying("SCHEDULE", async (runtime) => {
      await runtime.createTask({ name: "chore", description: "", tags: ["queue"], metadata: { what: "sweep" } });
      return "scheduled";
    }),
    saying("ANNOUNCE", async (runtime) => {
      await runtime.emitEvent("OWN_EVENT", { word: "news" });
      return "announced";
    }),
    saying("POST", async (runtime) => {
      const text = `a letter with ${runtime.getSetting("DOOR")}`;
      await runtime.sendMessageToTarget({ source: "pigeon", roomId: elsewhere }, { text });
      return "posted";
    }),
  ],
  evaluators: [
    {
      name: "FIRST",
      validate: async () => true,
      handler: async (_runtime, message) => ({
        success: true,
        values: { judged: message.content.text.includes("Judge") },
      }),
    },
    {
      name: "SECOND",
      validate: async (_runtime, _message, state) => state.values.judged,
      handler: async (runtime, _message, _state, _options, _callback, responses) => {
        await report(runtime, `judged ${responses[0].content.text}`);
      },
    },
  ],
  events: {
    OWN_EVENT: [({ runtime, word }) => report(runtime, `heard ${word}`)],
    MESSAGE_SENT: [({ runtime, message }) => message.content.text === "Watched." && report(runtime, "saw Watched.")],
  },
  routes: [
    {
      type: "POST",
      path: "/from/:name",
      handler: async (req, res, runtime) => {
        await runtime.ensureConnection({
          entityId: user,
          roomId: elsewhere,
          worldId: elsewhere,
          name: req.params.name,
          source: "pigeon",
          type: "DM",
        });
        const replies = [];
        const message = { entityId: user, roomId: elsewhere, content: { text: req.body.text } };
        await runtime.messageService.handleMessage(runtime, message, async (content) => {
          replies.push(content.text);
          return [];
        });
        res.status(202).send(`${req.params.name} heard ${replies[0]}`);
      },
    },
  ],
};
