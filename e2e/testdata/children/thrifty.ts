// A model plugin that reports its tokens as ElizaOS's do.
const used = (runtime, type, prompt, completion) =>
  runtime.emitEvent("MODEL_USED", {
    provider: "thrifty",
    type,
    tokens: { prompt, completion, total: prompt + completion },
  });

export default {
  name: "thrifty",
  description: "Has models",
  models: {
    TEXT_SMALL: async (runtime) => {
      await used(runtime, "TEXT_SMALL", 7, 2);
      throw new Error("it was served, and is of no use");
    },
    TEXT_LARGE: async (runtime) => {
      await used(runtime, "TEXT_LARGE", 100, 20);
      return "Hello.";
    },
    IMAGE_DESCRIPTION: async (runtime) => {
      await used(runtime, "IMAGE_DESCRIPTION", 3000, 400);
      return { title: "A cat", description: "A cat" };
    },
  },
  providers: [
    {
      name: "CURIOUS",
      get: async (runtime) => {
        await runtime.useModel("TEXT_SMALL", { prompt: "Well?" }).catch(() => {});
        return { text: (await runtime.useModel("IMAGE_DESCRIPTION", "cat.png")).title };
      },
    },
  ],
};
