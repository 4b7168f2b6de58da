import { describe, expect, it, suite, vi } from "vitest";
import charts, { Harbour } from "./charts";
import { height, unit } from "./tides";

// The factory spreads what it replaces.
vi.mock("./tides", async (importOriginal) => {
  const original = await importOriginal<typeof import("./tides")>();
  return { ...original, height: vi.fn(() => 2) };
});
vi.mock("./charts");

const { port } = vi.hoisted(() => ({ port: "Skarv" }));

describe("mocks", () => {
  it("keeps the real exports", async () => {
    const real = await vi.importActual<typeof import("./tides")>("./tides");
    expect([height(), real.height(), unit, port]).toEqual([2, 1, "m", "Skarv"]);
    expect(await vi.importActual("./tides").then((tides) => tides.unit)).toBe("m");
    vi.mocked(height).mockReturnValue(3);
    expect(height()).toBe(3);
  });

  it("needs no factory", () => {
    vi.mocked(charts.find).mockReturnValue("mocked");
    expect([charts.find(), new Harbour().depth()]).toEqual(["mocked", undefined]);
  });
});

suite("stubs", () => {
  afterEach(() => {
    vi.unstubAllEnvs();
    vi.unstubAllGlobals();
  });

  it.runIf(true)("sets", () => {
    vi.stubEnv("TIDE", "high");
    vi.stubGlobal("fetch", "gone");
    vi.setSystemTime(new Date(5000));
    expect([process.env.TIDE, fetch, Date.now()]).toEqual(["high", "gone", 5000]);
  });

  it.sequential("restores", () => {
    expect([process.env.TIDE, typeof fetch]).toEqual([undefined, "function"]);
  });
});
