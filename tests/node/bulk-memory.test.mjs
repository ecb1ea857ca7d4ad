// src/wasm/bulk.rs. In the memory's last page, every engine takes the way that Safari 26.2 needs.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';

const file = new URL(import.meta.resolve('wasmboost/wasmboost-threads.wasm'));
const module = await WebAssembly.compile(readFileSync(file));
const memory = new WebAssembly.Memory({ initial: 64, maximum: 64, shared: true });
const imports = {};
for (const { module: from, name, kind } of WebAssembly.Module.imports(module)) {
  (imports[from] ??= {})[name] = kind === 'memory' ? memory : () => {};
}
const { exports } = await WebAssembly.instantiate(module, imports);

const OFFSETS = [0, 1, 7, 15, 16, 17, 40];
const LENGTHS = [0, 1, 15, 16, 17, 32, 47, 96, 97, 216];
const original = Uint8Array.from({ length: 256 }, (_, at) => at);

for (const [place, start] of [
  ['the last page', memory.buffer.byteLength - original.length],
  ['an earlier page', memory.buffer.byteLength - 2 ** 17],
]) {
  const bytes = new Uint8Array(memory.buffer, start, original.length);

  test(`copies in ${place} may overlap either way, and fills keep to their range`, () => {
    for (const [to, length] of OFFSETS.flatMap((to) => LENGTHS.map((length) => [to, length]))) {
      for (const from of OFFSETS) {
        bytes.set(original);
        exports.checked_memory_copy(start + to, start + from, length);
        assert.deepEqual(bytes.slice(), original.slice().copyWithin(to, from, from + length));
      }
      bytes.set(original);
      exports.checked_memory_fill(start + to, 0x1fe, length);
      assert.deepEqual(bytes.slice(), original.slice().fill(0xfe, to, to + length));
    }
  });
}

test('a range beyond the memory still traps', () => {
  const near = memory.buffer.byteLength - 8;
  for (const length of [9, 200]) {
    assert.throws(() => exports.checked_memory_copy(near, 0, length), WebAssembly.RuntimeError);
    assert.throws(() => exports.checked_memory_fill(near, 0, length), WebAssembly.RuntimeError);
  }
});
