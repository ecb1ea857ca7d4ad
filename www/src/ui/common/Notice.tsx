import { CircleAlertIcon, CircleHelpIcon, InfoIcon, TriangleAlertIcon } from 'lucide-preact';
import type { ComponentChildren } from 'preact';
import { OnScreen } from './paper';

const ICONS = {
  info: InfoIcon,
  warning: TriangleAlertIcon,
  error: CircleAlertIcon,
  question: CircleHelpIcon,
};

interface NoticeProps {
  tone: keyof typeof ICONS;
  title: string;
  children?: ComponentChildren;
  actions?: ComponentChildren;
}

export function Notice({ tone, title, children, actions }: NoticeProps) {
  const Icon = ICONS[tone];
  return (
    <div
      class={`notice ${tone}`}
      role={tone === 'error' || tone === 'question' ? 'alert' : undefined}
    >
      <Icon size={18} />
      <div class="notice-text">
        <strong>{title}</strong>
        {children && <div>{children}</div>}
      </div>
      <OnScreen>{actions && <div class="actions">{actions}</div>}</OnScreen>
    </div>
  );
}
