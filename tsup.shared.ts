import type { Options } from "tsup";

/** Build settings common to every package. Output is flat, so `../assets` resolves from any file in `dist`. */
export const shared: Options = {
  format: "esm",
  target: "node20",
  dts: true,
  sourcemap: true,
  clean: true,
  removeNodeProtocol: false,
};
