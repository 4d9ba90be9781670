import { isUtf8 } from "node:buffer";

/** The text of a file that says by its mark that it is UTF-16, as PowerShell and Notepad may save. */
export function decodeUtf16(bytes: Uint8Array): string | undefined {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return new TextDecoder("utf-16le").decode(bytes);
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return new TextDecoder("utf-16be").decode(bytes);
  return undefined;
}

/** The text of a table. One that is neither UTF-16 nor UTF-8 is taken to be in Excel's Western code page. */
export function decodeTable(bytes: Uint8Array): string {
  return decodeUtf16(bytes) ?? new TextDecoder(isUtf8(bytes) ? "utf-8" : "windows-1252").decode(bytes);
}
