import type { ComponentChildren } from 'preact';
import { OnScreen } from './paper';

interface SectionProps {
  title: ComponentChildren;
  /** A line under the title. */
  note?: ComponentChildren;
  /** Controls beside the title. */
  actions?: ComponentChildren;
  children?: ComponentChildren;
}

/** The title of a screen. It takes the focus when the screen opens. */
export function Heading({ title, note, actions }: SectionProps) {
  return (
    <div class="heading">
      <div>
        <h1 tabIndex={-1}>{title}</h1>
        {note && <p class="muted">{note}</p>}
      </div>
      <OnScreen>{actions && <div class="actions">{actions}</div>}</OnScreen>
    </div>
  );
}

export function Card({ title, note, actions, children, id }: SectionProps & { id: string }) {
  return (
    <section class="card" id={id} aria-labelledby={`${id}-title`}>
      <div class="card-head">
        <div>
          <h2 id={`${id}-title`}>{title}</h2>
          {note && <p class="note">{note}</p>}
        </div>
        <OnScreen>{actions && <div class="actions">{actions}</div>}</OnScreen>
      </div>
      {children}
    </section>
  );
}

/** Content that may outgrow its box, and can then be scrolled from the keyboard. */
export function Scroller({ label, children }: { label: string; children: ComponentChildren }) {
  return (
    <div class="scroller" role="group" aria-label={label} tabIndex={0}>
      {children}
    </div>
  );
}
