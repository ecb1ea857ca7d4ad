import { useEffect } from 'preact/hooks';
import type { StoredItem } from 'wasmboost';
import { formatBytes } from '../../format';
import { deleteSaved, leftovers, refresh, saved } from '../../state/saved';
import { Card, Heading } from '../common/layout';
import { Notice } from '../common/Notice';
import { RunList } from './RunList';

const KINDS = {
  dataset: 'Rows',
  checkpoint: 'A half-trained model',
  cache: 'Rows being worked on',
};

export function SavedScreen() {
  useEffect(() => void refresh(), []);
  const { runs = [], problem } = saved.value ?? {};
  const others = leftovers.value;
  const isEmpty = runs.length + others.length === 0;
  const deleteAll = () =>
    confirm('Delete every saved model and its rows?') && deleteSaved(runs, others);
  return (
    <>
      <Heading
        title="Saved in this browser"
        note="A browser may clear its storage, so download the models that matter."
        actions={
          !isEmpty && (
            <button class="button" onClick={deleteAll}>
              Delete all
            </button>
          )
        }
      />
      {problem && (
        <Notice tone="warning" title="This browser’s storage cannot be read">
          {problem}
        </Notice>
      )}
      {saved.value && !problem && isEmpty && <p class="empty">Nothing is stored.</p>}
      {runs.length > 0 && (
        <Card id="runs" title="Models" note="Each is kept or deleted whole, with its rows.">
          <RunList runs={runs} />
        </Card>
      )}
      {others.length > 0 && (
        <Card id="leftovers" title="Also stored">
          <ul class="list">
            {others.map((item, at) => (
              <Leftover key={at} item={item} />
            ))}
          </ul>
        </Card>
      )}
    </>
  );
}

function Leftover({ item }: { item: StoredItem }) {
  const { kind, name, bytes, inUse } = item;
  const details = [
    name,
    bytes !== undefined && formatBytes(bytes),
    inUse && 'in use by an open tab',
  ];
  return (
    <li>
      <div>
        <strong>{KINDS[kind]}</strong>
        <p class="note">{details.filter(Boolean).join(' · ')}</p>
      </div>
      {!inUse && (
        <button class="button" onClick={() => deleteSaved([], [item])}>
          Delete
        </button>
      )}
    </li>
  );
}
