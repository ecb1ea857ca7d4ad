/** A failure that is already in the command line's words. */
export class Failure extends Error {
  constructor(
    /** `USAGE`, or one of the package's codes. */
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

/** The command was not written rightly. */
export function usage(message: string): Failure {
  return new Failure('USAGE', message);
}

/** Gives what the system threw as "Cannot read a.csv: no such file or directory." */
export function fileFailure(action: 'read' | 'write', path: string, thrown: unknown): Failure {
  if (thrown instanceof Failure) return thrown;
  const { code: cause, message } = thrown as NodeJS.ErrnoException;
  // As in "ENOENT: no such file or directory, open 'a.csv'". Bun has no `getSystemErrorMap`.
  const [, described = message] = /^E[A-Z]+: ([^,]+)/.exec(message) ?? [];
  const reason = cause === 'EISDIR' ? 'it is a folder' : described;
  const code = action === 'read' ? 'FETCH_FAILED' : 'WRITE_FAILED';
  return new Failure(code, `Cannot ${action} ${path}: ${reason}.`);
}
