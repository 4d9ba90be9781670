/** A value that survives `JSON.stringify`. Describe your own with `type`, since an `interface` is not assignable. */
export type Json = null | boolean | number | string | readonly Json[] | JsonObject;

/** A JSON object. Members that are undefined are dropped when it is stored. */
export type JsonObject = { readonly [key: string]: Json | undefined };
