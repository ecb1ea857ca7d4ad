import { ArchiveIcon } from 'lucide-preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { announcement, screen } from '../state/app';
import type { Screen } from '../state/app';
import { canTrain, table } from '../state/data';
import { shown } from '../state/model';
import { saved } from '../state/saved';
import { scoring } from '../state/scoring';
import { job } from '../state/training';
import { DataScreen } from './data/DataScreen';
import { DropAnywhere, FailureNotice, WaitingBar } from './Overlays';
import { ResultsScreen } from './results/ResultsScreen';
import { SavedScreen } from './saved/SavedScreen';
import { StartScreen } from './start/StartScreen';
import { TrainScreen } from './train/TrainScreen';
import { UseScreen } from './use/UseScreen';

const SCREENS = {
  start: { title: 'Start', View: StartScreen, isOpen: () => true },
  data: { title: 'Data', View: DataScreen, isOpen: () => table.value },
  train: { title: 'Train', View: TrainScreen, isOpen: () => job.value ?? table.value },
  results: { title: 'Results', View: ResultsScreen, isOpen: () => shown.value },
  use: { title: 'Use', View: UseScreen, isOpen: () => shown.value },
  saved: { title: 'Saved', View: SavedScreen, isOpen: () => true },
};
const STEPS = ['data', 'train', 'results', 'use'] as const;

export function App() {
  const main = useRef<HTMLElement>(null);
  const current = SCREENS[screen.value].isOpen() ? screen.value : 'start';
  const last = useRef(current);
  const { View, title } = SCREENS[current];

  useLayoutEffect(() => {
    if (last.current === current) return;
    last.current = current;
    document.title = `${title} · wasmboost workbench`;
    scrollTo(0, 0);
    main.current?.querySelector('h1')?.focus({ preventScroll: true });
  }, [current]);

  const count = saved.value?.runs.length ?? 0;
  return (
    <>
      <header class="masthead">
        <div class="masthead-row">
          <a class="brand" href="#start">
            <img src="icon.svg" alt="" width="24" height="24" />
            wasmboost
          </a>
          <Steps current={current} />
          <a class="saved-link" href="#saved" aria-current={current === 'saved' && 'page'}>
            <ArchiveIcon size={16} /> Saved {count > 0 && <span class="badge">{count}</span>}
          </a>
        </div>
      </header>
      <main ref={main}>
        <FailureNotice />
        <View />
        <WaitingBar />
      </main>
      <DropAnywhere />
      <div class="visually-hidden" role="status">
        {announcement}
      </div>
    </>
  );
}

function Steps({ current }: { current: Screen }) {
  const isBusy = { train: job.value !== undefined, use: scoring.value?.rows !== undefined };
  const targets = {
    data: table.value ? 'data' : 'start',
    train: (canTrain.value || job.value) && 'train',
    results: shown.value && 'results',
    use: shown.value && 'use',
  };
  return (
    <nav aria-label="Steps">
      <ol class="steps">
        {STEPS.map((step, at) => (
          <li key={step}>
            <a
              role="link"
              href={targets[step] ? `#${targets[step]}` : undefined}
              aria-disabled={!targets[step]}
              aria-current={(current === 'start' ? 'data' : current) === step && 'step'}
            >
              <span
                class={
                  (step === 'train' || step === 'use') && isBusy[step]
                    ? 'step-number busy'
                    : 'step-number'
                }
                aria-hidden="true"
              >
                {at + 1}
              </span>
              {SCREENS[step].title}
            </a>
          </li>
        ))}
      </ol>
    </nav>
  );
}
