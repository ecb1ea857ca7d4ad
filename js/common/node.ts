/** Whether this is Node, or a runtime that offers its modules. */
export function isNode(): boolean {
  return typeof globalThis.process?.getBuiltinModule === 'function' && !isElectronPage();
}

/** One of Node's modules. Unlike an `import`, this call is invisible to bundlers. */
export const nodeModule: typeof process.getBuiltinModule = (id: string) =>
  // Each overload returns its own module, which one signature cannot say.
  globalThis.process.getBuiltinModule(id) as never;

/** Such a page has Node's modules but not its worker threads. */
function isElectronPage(): boolean {
  return 'type' in globalThis.process && globalThis.process.type === 'renderer';
}
