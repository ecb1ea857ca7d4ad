export interface Bar {
  name: string;
  /** In grey, after the name. */
  detail?: string;
  value: number;
  text: string;
}

/** If `isSigned`, bars start in the middle and go either way. */
export function Bars({ bars, isSigned }: { bars: Bar[]; isSigned?: boolean }) {
  const longest = Math.max(...bars.map(({ value }) => Math.abs(value))) || 1;
  return (
    <ul class={isSigned ? 'bars signed' : 'bars'}>
      {bars.map(({ name, detail, value, text }, at) => (
        <li key={at}>
          <span class="clipped" title={detail ? `${name}: ${detail}` : name}>
            <bdi>{name}</bdi> {detail && <bdi class="muted">{detail}</bdi>}
          </span>
          <span
            class={isSigned ? `bar ${value < 0 ? 'against' : 'for'}` : 'bar'}
            style={{ width: `${((isSigned ? 50 : 100) * Math.abs(value)) / longest}%` }}
          />
          <span class="numeric muted">{text}</span>
        </li>
      ))}
    </ul>
  );
}
