import { useState } from 'preact/hooks';
import type { Params } from 'wasmboost';
import { formatBytes } from '../../format';
import { withoutBlanks } from '../../recipe';
import * as data from '../../state/data';
import { Check, Select } from '../common/controls';

const SHARES = [0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1];

/** XGBoost's name, ours, and the values on offer. */
const DIALS: [keyof Params, string, number[]][] = [
  ['eta', 'Learning rate', [0.01, 0.02, 0.03, 0.05, 0.1, 0.2, 0.3, 0.5, 1]],
  ['max_depth', 'Tree depth', [1, 2, 3, 4, 5, 6, 7, 8, 10, 12]],
  ['min_child_weight', 'Evidence for a leaf', [0.1, 0.5, 1, 2, 5, 10, 20, 50, 100]],
  ['subsample', 'Rows for each tree', SHARES],
  ['colsample_bynode', 'Columns tried', SHARES],
  ['lambda', 'Caution', [0, 0.1, 0.3, 1, 3, 10, 30, 100]],
];

const MEMORY_LIMITS = [8, 64, 256, 1024].map(
  (mib) => [mib * 2 ** 20, formatBytes(mib * 2 ** 20)] as const,
);

const isDial = ([name]: [string, unknown]) => DIALS.some(([dial]) => dial === name);

export function Advanced() {
  const { derivesColumns, keepsFile, memoryLimit } = data.settings.value;
  return (
    <details class="card advanced">
      <summary>Advanced</summary>
      <Testing />
      <Parameters />
      <section>
        <h2>The model and its rows</h2>
        <Check
          checked={derivesColumns}
          onChange={(is) => data.changeSettings({ derivesColumns: is })}
        >
          Derive columns from dates, categories and free text. It usually helps.
        </Check>
        <Check checked={keepsFile} onChange={(is) => data.changeSettings({ keepsFile: is })}>
          Keep the rows in this browser, so that a run survives a closed tab.
        </Check>
        <div class="options">
          <Select
            label="Memory for rows"
            value={memoryLimit}
            options={MEMORY_LIMITS}
            onChange={(bytes) => data.changeSettings({ memoryLimit: bytes })}
          />
        </div>
        <p class="note">Rows beyond it wait on disk. The model is the same.</p>
      </section>
    </details>
  );
}

function Testing() {
  const { label, orderBy, groupBy } = data.choices.value;
  const columns = data.inspection.value?.columns.filter(({ name }) => name !== label) ?? [];
  const named = (types: string[]) =>
    columns.filter(({ type }) => types.includes(type)).map(({ name }) => [name, name] as const);
  return (
    <section>
      <h2>How it is tested</h2>
      <p class="note">
        Rows are held out at random. For a forecast, hold out the latest. If a customer or patient
        has many rows, keep them together.
      </p>
      <div class="options">
        <Select<string | undefined>
          label="Hold out the latest by"
          value={orderBy}
          options={[[undefined, 'No column'], ...named(['date', 'time', 'number'])]}
          onChange={(name) => data.choose({ orderBy: name })}
        />
        <Select<string | undefined>
          label="Keep rows together by"
          value={groupBy}
          options={[[undefined, 'No column'], ...named(['category', 'number', 'date'])]}
          onChange={(name) => data.choose({ groupBy: name })}
        />
      </div>
    </section>
  );
}

function Parameters() {
  const { params } = data.settings.value;
  const [isBad, setIsBad] = useState(false);
  const others = Object.entries(params).filter((entry) => !isDial(entry));
  function takeOthers(text: string) {
    try {
      const given: unknown = JSON.parse(text.trim() || '{}');
      if (!(given instanceof Object) || Array.isArray(given)) return setIsBad(true);
      const dials = Object.entries(params).filter(isDial);
      data.changeSettings({ params: Object.fromEntries([...dials, ...Object.entries(given)]) });
      setIsBad(false);
    } catch {
      setIsBad(true);
    }
  }
  return (
    <section>
      <h2>XGBoost’s own settings</h2>
      <p class="note">Any that you set is held fixed in every model that is tried.</p>
      <div class="options">
        {DIALS.map(([name, title, stops]) => {
          const value = params[name] as number | undefined;
          const values = [...new Set([...stops, value ?? 1])].map(
            (it) => [it, String(it)] as const,
          );
          return (
            <Select<number | undefined>
              key={name}
              label={
                <>
                  {title} <code>{name}</code>
                </>
              }
              value={value}
              options={[[undefined, 'Automatic'], ...values]}
              onChange={(it) =>
                data.changeSettings({ params: withoutBlanks({ ...params, [name]: it }) })
              }
            />
          );
        })}
      </div>
      <label class="field">
        <span>Any others, as JSON</span>
        <input
          type="text"
          spellcheck={false}
          placeholder={'{ "objective": "count:poisson", "seed": 7 }'}
          defaultValue={others.length > 0 ? JSON.stringify(Object.fromEntries(others)) : ''}
          aria-invalid={isBad}
          onChange={(event) => takeOthers(event.currentTarget.value)}
        />
      </label>
      {isBad && (
        <p class="field-problem" role="alert">
          That is not a JSON object, so it is not applied. Names need double quotes.
        </p>
      )}
    </section>
  );
}
