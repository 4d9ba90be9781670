import fc from "fast-check";

// A fixed seed makes a failing property fail again.
fc.configureGlobal({ seed: 20261225, numRuns: 200 });
