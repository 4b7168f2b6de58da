// Has test suites, and models that take or give media.

import assert from "node:assert/strict";

class Suite {
  name = "media";
  word = "heard";
  tests = [
    { name: "runs", fn: (runtime) => assert.equal(runtime.character.name, "Tester") },
    { name: "runs", fn: () => assert.fail("as it should") },
    { name: "calls Go's models", fn: this.callModels.bind(this) },
  ];

  async callModels(runtime) {
    assert.deepEqual(await runtime.useModel("IMAGE", { prompt: "cat" }, "go"), [{ url: "data:image/png;base64,Y2F0" }]);
    const { description } = await runtime.useModel("IMAGE_DESCRIPTION", "data:image/png;base64,Y2F0", "go");
    assert.equal(description, `${this.word} cat`);
    for (const audio of [Buffer.from("hi"), new Blob(["hi"]), { audio: new Uint8Array([104, 105]) }]) {
      assert.equal(await runtime.useModel("TRANSCRIPTION", audio, "go"), `${this.word} hi`);
    }
  }
}

export default {
  name: "media",
  description: "Media models",
  tests: [new Suite()],
  models: {
    IMAGE: async (_runtime, { prompt, size }) => [{ url: `data:image/png;base64,${btoa(`${prompt} ${size}`)}` }],
    IMAGE_DESCRIPTION: async (_runtime, { imageUrl, prompt }) => ({ title: "", description: `${prompt} ${imageUrl}` }),
    TRANSCRIPTION: async (_runtime, audio) => `${Buffer.isBuffer(audio)} ${audio}`,
  },
};
