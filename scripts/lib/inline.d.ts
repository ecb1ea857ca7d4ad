// What scripts/lib/bundle.mjs provides.

/** Tells the wasm files that were bundled with this code from those of any other release. */
declare const BUILD_ID: string;

// Import these lazily: each holds a whole file of dist/.
declare module '#inline/*' {
  /** The worker's script or a wasm build, gzipped, in base64. */
  const packed: string;
  export default packed;
}
