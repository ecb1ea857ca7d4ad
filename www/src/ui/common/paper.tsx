// The same components draw the screen and the saved report, which has no script to work a control.
import { createContext } from 'preact';
import type { ComponentChildren } from 'preact';
import { useContext } from 'preact/hooks';

export type PlotLibrary = typeof import('./plot');

/** Set for the saved report, whose charts cannot wait for their library. */
export const Paper = createContext<{ plot: PlotLibrary } | undefined>(undefined);

export function OnScreen({ children }: { children: ComponentChildren }) {
  return useContext(Paper) ? null : <>{children}</>;
}
