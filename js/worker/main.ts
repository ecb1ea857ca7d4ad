// The script of every worker. Its first order makes it the engine's worker or a pool thread.

import { Channel, type Handlers } from '../protocol/channel.js';
import { type CallerMethods, GREETING, type WorkerMethods } from '../protocol/messages.js';
import { Job } from './job.js';
import { operations } from './operations.js';
import { crash, parentPort } from './scope.js';
import { reportClosing } from './storage/closing.js';
import { instantiate, joinPool } from './wasm.js';
import { Context } from './context.js';

let context: Context;
const jobs = new Map<number, Job>();
const timings: Record<string, number> = {};

const methods: Handlers<WorkerMethods> = {
  async start({ build, module, ports, folders }) {
    context = new Context(await instantiate(build, module, ports), ports.length + 1, folders);
  },

  joinPool,

  usage: () => ({ memoryBytes: context.memoryBytes(), timings }),

  begin(call, setup) {
    const job = new Job(context.wasm, context.threads, setup, (callback, argument, transfer) =>
      channel.call('ask', [call, callback, argument], transfer),
    );
    jobs.set(call, job);
  },

  run(call, name, argument) {
    const job = jobs.get(call);
    return job?.run(() => operations[name](context, job, argument as never));
  },

  async end(call) {
    const job = jobs.get(call);
    jobs.delete(call);
    for (const [stage, milliseconds] of Object.entries((await job?.end()) ?? {})) {
      timings[stage] = (timings[stage] ?? 0) + milliseconds;
    }
  },

  stats: (data) => context.datasets.stats(data),

  dispose: (data) => context.datasets.dispose(data),
};

const port = parentPort();
const channel: Channel<WorkerMethods, CallerMethods> = new Channel(port, methods, crash);
// A trap inside a promise's callback would otherwise go unheard, and its call would never settle.
globalThis.addEventListener?.('unhandledrejection', (event) => crash(event.reason));
reportClosing((isClosing) => void channel.call('closing', [isClosing]));
port.post(GREETING, []);
