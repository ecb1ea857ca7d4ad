// Runs that end on an event, since a checkpoint is saved by the clock and so at no known round.
import assert from 'node:assert/strict';
import { Checkpoint, train } from 'wasmboost';

/** More rounds than any test waits for. */
export const ENDLESS = 1e6;

export const hasCheckpoint = async () => (await Checkpoint.list()).length > 0;

/** Trains until there is a checkpoint, and fails there. Returns the round that it holds. */
export async function interrupt(source, options) {
  const onRound = async () => assert.ok(!(await hasCheckpoint()));
  const run = train(source, { ...options, rounds: ENDLESS, onRound });
  await assert.rejects(run, { code: 'CALLBACK_FAILED' });
  const [{ round }] = await Checkpoint.list();
  return round;
}

/** Trains for one round, and returns its number: 1, unless the run was resumed. */
export async function firstRound(source, options) {
  const onRound = ({ stop }) => stop();
  return (await train(source, { ...options, rounds: ENDLESS, onRound })).rounds;
}
