// The twin of neighbour() in parity_test.go, and the calls that only TypeScript has.
const action = (name, text) => ({
  name,
  description: name,
  validate: async () => true,
  handler: async (runtime, message) => ({ success: true, text: String(await text(runtime, message.roomId)) }),
});

export default {
  name: "guest",
  init: (_config, runtime) => void runtime.character.bio.push("Has a guest."),
  actions: [
    action("LOOK", (runtime) => `${runtime.getSetting("COLOUR")}, ${runtime.character.system}`),
    action("PAINT", (runtime) => {
      runtime.setSetting("COLOUR", "green");
      runtime.character.system = "Be green.";
      return "painted";
    }),
    action("EXIT", () => process.exit(7)),
    action("RENAME", async (runtime, id) => {
      for (let n = 1; n <= 25; n++) await runtime.updateRoom({ id, name: `room ${n}` });
      return "renamed";
    }),

    action("COUNT", (runtime, roomId) => runtime.countMemories(roomId, true, "notes")),
    action("COUNT_RED", (runtime, roomId) =>
      runtime.countMemories({ roomId, tableName: "notes", metadata: { colour: "red" } }),
    ),
    action("TAKE_RED", async (runtime, roomId) => {
      const taken = await runtime.getMemories({ roomId, tableName: "notes", metadata: { colour: "red" }, count: 2 });
      return taken.map(({ content }) => content.text);
    }),
    action("TAKE_LOG", async (runtime) => (await runtime.getLogs({ type: "rare" })).length),
    action("DROP_DOCUMENT", async (runtime, roomId) => {
      await runtime.deleteMemory("00000000-0000-0000-0000-00000000000d");
      return runtime.countMemories(roomId, false, "knowledge");
    }),
    action("DROP_NOTES", async (runtime, roomId) => {
      await runtime.deleteAllMemories(roomId, "notes");
      return runtime.countMemories(roomId, false, "notes");
    }),
  ],
};
