import {
  type ErrorCode,
  type ErrorDetails,
  WasmboostError,
  fromWasm,
  messageOf,
} from '../common/errors.js';

/** One end of a message pipe: a worker from outside, a worker from inside, or a port. */
export interface Port {
  post(message: unknown, transfer: Transferable[]): void;
  listen(receive: (message: unknown) => void): void;
}

/** A result whose buffers move to the other thread instead of being copied. */
export class Moved<T> {
  constructor(
    readonly value: T,
    readonly transfer: Transferable[],
  ) {}
}

export type Reply<T> = T | Moved<T> | Promise<T | Moved<T>>;

type Methods<T> = Record<keyof T, (...args: never[]) => unknown>;

/** What implements an interface on the other side of a channel. */
export type Handlers<T extends Methods<T>> = {
  [Name in keyof T]: (...args: Parameters<T[Name]>) => Reply<ReturnType<T[Name]>>;
};

type Message =
  | { id: number; method: string; args: unknown[] }
  | { id: number; result: unknown }
  | { id: number; error: ErrorDetails & { code: ErrorCode; message: string } };

interface Waiter {
  resolve(result: never): void;
  reject(error: Error): void;
}

/** Calls in both directions over one port. Either side may have many under way. */
export class Channel<Local extends Methods<Local>, Remote extends Methods<Remote>> {
  readonly #waiters = new Map<number, Waiter>();
  #nextId = 0;
  #closed: Error | undefined;

  /** `onFault` hears of a handler that threw anything but a `WasmboostError`: a trap or a bug. */
  constructor(
    private readonly port: Port,
    private readonly handlers: Handlers<Local>,
    private readonly onFault: (thrown: unknown) => void,
  ) {
    port.listen((message) => this.#receive(message as Message));
  }

  call<Name extends keyof Remote>(
    method: Name,
    args: Parameters<Remote[Name]>,
    transfer: Transferable[] = [],
  ): Promise<ReturnType<Remote[Name]>> {
    return new Promise((resolve, reject) => {
      if (this.#closed) throw this.#closed;
      const id = this.#nextId++;
      this.#post({ id, method: method as string, args }, transfer);
      this.#waiters.set(id, { resolve, reject });
    });
  }

  /** Rejects every call, now and later, and stops answering. */
  close(reason: Error): void {
    this.#closed ??= reason;
    for (const waiter of this.#waiters.values()) waiter.reject(reason);
    this.#waiters.clear();
  }

  #receive(message: Message): void {
    if (this.#closed) return;
    if ('method' in message) return void this.#answer(message.id, message.method, message.args);
    const waiter = this.#waiters.get(message.id);
    this.#waiters.delete(message.id);
    if ('error' in message) {
      waiter?.reject(new WasmboostError(message.error.code, message.error.message, message.error));
    } else {
      waiter?.resolve(message.result as never);
    }
  }

  async #answer(id: number, method: string, args: unknown[]): Promise<void> {
    try {
      const handler = this.handlers[method as keyof Local] as (...args: unknown[]) => unknown;
      const result = await handler(...args);
      if (result instanceof Moved) this.#post({ id, result: result.value }, result.transfer);
      else this.#post({ id, result }, []);
    } catch (thrown) {
      const error = fromWasm(thrown);
      if (!(error instanceof WasmboostError)) return this.onFault(error);
      const { code, message, line, column, advice } = error;
      this.#post({ id, error: { code, message, line, column, advice } }, []);
    }
  }

  #post(message: Message, transfer: Transferable[]): void {
    try {
      this.port.post(message, transfer);
    } catch (cause) {
      const text = `An option or a value cannot be sent to the worker: ${messageOf(cause)}`;
      throw new WasmboostError('INVALID_OPTION', text, { cause });
    }
  }
}
