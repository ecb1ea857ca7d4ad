import type { ComponentChildren } from 'preact';
import { useRef } from 'preact/hooks';
import { useGradually } from './turns';

const OPTIONS_A_FRAME = 200;

interface SelectProps<Value> {
  label: ComponentChildren;
  isLabelHidden?: boolean;
  value: Value;
  options: readonly (readonly [value: Value, text: string])[];
  disabled?: boolean;
  onChange(value: Value): void;
}

export function Select<Value>(props: SelectProps<Value>) {
  const { label, isLabelHidden, value, options, disabled, onChange } = props;
  const chosen = options.findIndex(([option]) => option === value);
  const shown = useGradually(options.length, OPTIONS_A_FRAME);
  return (
    <label class="select">
      <span class={isLabelHidden ? 'visually-hidden' : undefined}>{label}</span>
      <select
        value={chosen}
        disabled={disabled}
        onChange={(event) => onChange((options[Number(event.currentTarget.value)] ?? [value])[0])}
      >
        {options.map(
          ([, text], at) =>
            (at < shown || at === chosen) && (
              <option key={at} value={at}>
                {text}
              </option>
            ),
        )}
      </select>
    </label>
  );
}

interface CheckProps {
  children: ComponentChildren;
  checked: boolean;
  disabled?: boolean;
  onChange(isChecked: boolean): void;
}

export function Check({ children, checked, disabled, onChange }: CheckProps) {
  return (
    <label class="check">
      <input
        type="checkbox"
        checked={checked}
        disabled={disabled}
        onChange={(event) => onChange(event.currentTarget.checked)}
      />
      <span>{children}</span>
    </label>
  );
}

interface FileButtonProps {
  children: ComponentChildren;
  isPrimary?: boolean;
  onFile(file: File): void;
}

/** It offers every file, since wasmboost can say better than a name what one is. */
export function FileButton({ children, isPrimary, onFile }: FileButtonProps) {
  const input = useRef<HTMLInputElement>(null);
  const take = ({ currentTarget }: { currentTarget: HTMLInputElement }) => {
    const file = currentTarget.files?.[0];
    // Or choosing the same file again, once corrected, would do nothing.
    currentTarget.value = '';
    if (file) onFile(file);
  };
  return (
    <>
      <button
        class={isPrimary ? 'button primary' : 'button'}
        onClick={() => input.current?.click()}
      >
        {children}
      </button>
      <input ref={input} type="file" hidden onChange={take} />
    </>
  );
}

/** The second click of a pair may land on a button that the first has only just brought there. */
export const onSingleClick =
  (action: () => unknown) =>
  ({ detail }: MouseEvent) =>
    void (detail < 2 && action());
