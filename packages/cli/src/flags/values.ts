import { InvalidArgumentError } from "commander";

/** Parses a flag that is a whole number of at least `min`. */
export function wholeNumber(min: number, max = Number.MAX_SAFE_INTEGER): (text: string) => number {
  return (text) => {
    const value = Number(text);
    if (text.trim() !== "" && Number.isInteger(value) && value >= min && value <= max) return value;
    const range = max === Number.MAX_SAFE_INTEGER ? `of at least ${min}` : `from ${min} to ${max}`;
    throw new InvalidArgumentError(`Give a whole number ${range}.`);
  };
}

/** Parses a flag that is a number from `min` to `max`. */
export function decimal(min: number, max = Number.MAX_VALUE): (text: string) => number {
  return (text) => {
    const value = Number(text);
    if (text.trim() !== "" && value >= min && value <= max) return value;
    throw new InvalidArgumentError(
      `Give a number ${max === Number.MAX_VALUE ? `of at least ${min}` : `from ${min} to ${max}`}.`,
    );
  };
}

/** Collects a flag that may be repeated, or hold several values between commas. */
export function commaList(text: string, earlier: string[] = []): string[] {
  return [
    ...earlier,
    ...text
      .split(",")
      .map((item) => item.trim())
      .filter(Boolean),
  ];
}

/** The values of `-T` and `-M`. */
export type KeyValues = Record<string, string | number | boolean>;

/** Collects `key=value` flags. Booleans, in Python's spelling too, and numbers get their types. */
export function keyValue(text: string, earlier: KeyValues = {}): KeyValues {
  const [, key, value] = /^([^=]+)=(.*)$/s.exec(text) ?? [];
  if (key === undefined || value === undefined) throw new InvalidArgumentError("Write it as key=value.");
  if (/^(true|false)$/i.test(value)) return { ...earlier, [key]: value.toLowerCase() === "true" };
  return { ...earlier, [key]: /^-?(0|[1-9]\d*)(\.\d+)?(e-?\d+)?$/.test(value) ? Number(value) : value };
}

/** The closing section of a command's help. */
export function examples(...commands: string[]): string {
  return `\nExample${commands.length > 1 ? "s" : ""}:\n${commands.map((command) => `  ${command}`).join("\n")}`;
}
