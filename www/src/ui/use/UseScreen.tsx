import { DownloadIcon } from 'lucide-preact';
import { toOnnx } from 'wasmboost';
import type { Model } from 'wasmboost';
import { nameAfter } from '../../format';
import { attempt } from '../../state/app';
import { finalModel, shown } from '../../state/model';
import { download } from '../common/download';
import { Card, Heading } from '../common/layout';
import { saveReport } from '../results/save-report';
import { CodeCard } from './CodeCard';
import { ScoreCard } from './ScoreCard';

const FORMATS = [
  {
    ending: 'ubj',
    name: 'Model',
    help: 'For this page, wasmboost and XGBoost.',
    write: (model: Model) => model.save(),
  },
  {
    ending: 'json',
    name: 'Model as JSON',
    help: 'The same, in a larger file that you can read.',
    write: (model: Model) => model.save({ format: 'json' }),
  },
  {
    ending: 'onnx',
    name: 'ONNX',
    help: 'The trees alone, for ONNX Runtime. They take prepared columns.',
    write: (model: Model) => toOnnx(model),
  },
];

export function UseScreen() {
  if (!shown.value) return null;
  const { fileName, label } = shown.value.run;
  const save = ({ ending, write }: (typeof FORMATS)[number]) =>
    attempt('The model could not be downloaded', async () => {
      const bytes = await write(finalModel.value as Model);
      download(
        new Blob([bytes as Uint8Array<ArrayBuffer>]),
        nameAfter(fileName, `model.${ending}`),
      );
    });
  return (
    <>
      <Heading
        title="Use this model"
        note={label === undefined ? fileName : `It predicts ${label}, and comes from ${fileName}.`}
      />
      <div class="pair top">
        <ScoreCard />
        <Card id="downloads" title="Take it away">
          <ul class="list">
            {FORMATS.map((it) => (
              <Download key={it.ending} {...it} onClick={() => save(it)} />
            ))}
            <Download
              ending="html"
              name="Report"
              help="One page to send or print. It needs no network."
              onClick={saveReport}
            />
          </ul>
        </Card>
      </div>
      <CodeCard shown={shown.value} modelName={nameAfter(fileName, 'model.ubj')} />
    </>
  );
}

function Download(props: { ending: string; name: string; help: string; onClick(): void }) {
  const { ending, name, help, onClick } = props;
  return (
    <li>
      <div>
        <strong>{name}</strong>
        <p class="note">{help}</p>
      </div>
      <button class="button" aria-label={`Download .${ending}`} onClick={onClick}>
        <DownloadIcon size={16} /> .{ending}
      </button>
    </li>
  );
}
