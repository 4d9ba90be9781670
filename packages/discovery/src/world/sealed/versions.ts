/** The layout of the sealed folder. Later releases keep reading every earlier one. */
export const FORMAT_VERSION = 1;

/** Changes whenever the same options stop giving the same bytes. */
export const GENERATOR_VERSION = "1";
