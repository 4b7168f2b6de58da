// Where the system has no sandbox, Node's permissions hold a plugin's file calls.
// They also refuse two harmless calls that many packages make, and these are put back.

import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { constants } from "node:os";

export function softenPermissions(): void {
  if (!process.permission) return;
  // Node's own throws for a path that is not granted, even one that does not exist.
  fs.existsSync = (path) => {
    try {
      return Boolean(fs.realpathSync(path));
    } catch {
      return false;
    }
  };
  syncBuiltinESMExports();

  // Code that Emscripten has compiled, such as PGlite, reads the flags for opening files this way.
  const { binding } = process as { binding?: (name: string) => unknown };
  Object.defineProperty(process, "binding", {
    value: (name: string) => (name === "constants" ? { fs: fs.constants, os: constants } : binding?.(name)),
  });
}
