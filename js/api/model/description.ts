import type { Feature, Label, Origin } from './types.js';

/** `Description` in src/model/describe.rs. */
export interface Description {
  features: Feature[];
  /** Whether the trees see other columns than the features. */
  derivesColumns: boolean;
  classes: Label[];
  positiveClass?: Label;
  labelNames: string[];
  marginNames: string[];
  objective: string;
  origin?: Origin;
  /** As JSON. */
  params: string;
  outputs: number;
  rounds: number;
  treeCount: number;
  threshold?: number;
  /** One for each value of the output `classProbabilities`. */
  probabilityNames: Label[];
  /** What partial dependence takes the mean of. */
  averagedOutput: 'value' | 'probability';
  /** As JSON. */
  report?: string;
}

/** Freezes plain data and all that it holds. */
export function deepFreeze<T>(value: T): T {
  if (typeof value === 'object' && value !== null) {
    for (const member of Object.values(Object.freeze(value))) deepFreeze(member);
  }
  return value;
}
