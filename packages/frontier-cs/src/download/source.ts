/** A file to download. */
export interface Source {
  /** For progress and errors. */
  name: string;
  url: string;
  /** Sent to the URL's own origin only, and not after a redirect elsewhere. */
  token?: string;
  /** Without one, the server's own is used where it gives one. */
  checksum?: Checksum;
  /** What a user can do if the download fails. */
  advice: string;
}

/** `git` is the SHA-1 of a blob. */
export type Checksum = { algorithm: "md5" | "sha256" | "git"; hex: string };

/** One attempt to append the rest of a file to `path`, which holds `offset` bytes. */
export interface Transfer {
  source: Source;
  path: string;
  offset: number;
  signal: AbortSignal;
  report(bytes: number, total?: number): void;
}

/** A server's answer other than the file. */
export class Refusal extends Error {
  constructor(
    message: string,
    readonly final: boolean,
    readonly waitMs?: number,
  ) {
    super(message);
  }
}

/** A file of a Hugging Face dataset, by the variables that its own clients read. */
export function huggingFaceFile(dataset: string, revision: string, file: string): Pick<Source, "url" | "token"> {
  const endpoint = (process.env.HF_ENDPOINT || "https://huggingface.co").replace(/\/+$/, "");
  return {
    url: `${endpoint}/datasets/${dataset}/resolve/${encodeURIComponent(revision)}/${file}`,
    token: process.env.HF_TOKEN,
  };
}
