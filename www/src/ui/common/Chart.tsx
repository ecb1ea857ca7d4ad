import type * as Plot from '@observablehq/plot';
import { useContext, useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { Paper } from './paper';
import type { PlotLibrary } from './paper';

const FRAME = { height: 260, marginTop: 26, marginRight: 18, marginBottom: 40, marginLeft: 48 };
const PAPER_WIDTH = 480;

interface ChartProps {
  /** What the chart shows, for those who cannot see it. */
  label: string;
  draw(plot: PlotLibrary, width: number): Plot.PlotOptions;
  /** It is drawn again when one of these changes. */
  inputs: unknown[];
}

/** An Observable Plot chart as wide as its box. The library is fetched for the first one. */
export function Chart({ label, draw, inputs }: ChartProps) {
  const paper = useContext(Paper);
  const box = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(paper ? PAPER_WIDTH : 0);
  const [plot, setPlot] = useState(paper?.plot);

  useEffect(() => {
    if (paper) return;
    import('./plot').then(setPlot, () => {
      box.current?.replaceChildren('The chart could not be fetched. Reload the page to see it.');
    });
    const observer = new ResizeObserver(() => setWidth(box.current?.clientWidth ?? 0));
    observer.observe(box.current as Element);
    return () => observer.disconnect();
  }, []);

  useLayoutEffect(() => {
    if (!plot || width === 0) return;
    const svg = plot.plot({ ...FRAME, width, ...draw(plot, width) });
    svg.setAttribute('aria-hidden', 'true');
    box.current?.replaceChildren(svg);
  }, [plot, width, ...inputs]);

  const style = paper ? undefined : { height: `${FRAME.height}px` };
  return <div ref={box} class="chart" role="img" aria-label={label} style={style} />;
}
