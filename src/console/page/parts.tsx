/** Small pieces that several pages use. */
import type { ComponentChildren, JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';

export type Tone = 'good' | 'warn' | 'bad' | 'plain' | 'rehearsal';

const ICONS = {
  gate: 'M5 20v-8a7 7 0 0 1 14 0v8M12 12v8',
  approvals: 'M12 3l7 3v5c0 4.5-3 8.5-7 10-4-1.5-7-5.5-7-10V6zM9 12l2 2 4-4',
  spending: 'M5 20v-7M12 20V5M19 20V10',
  activity: 'M3 12h4l3-7 4 14 3-7h4',
  tools: 'M4 7h9M17 7h3M4 17h3M11 17h9M15 5v4M9 15v4',
  check: 'M5 13l4 4L19 7',
  cross: 'M6 6l12 12M18 6L6 18',
  clock: 'M12 7v5l3 2M21 12a9 9 0 1 1-18 0 9 9 0 0 1 18 0',
  warning: 'M12 9v4M12 17v.01M12 3l10 18H2z',
} as const;

export type IconName = keyof typeof ICONS;

export function Icon({ name }: { name: IconName }): JSX.Element {
  return (
    <svg class="icon" viewBox="0 0 24 24" aria-hidden="true">
      <path d={ICONS[name]} />
    </svg>
  );
}

export function Badge({ tone = 'plain', children }: { tone?: Tone; children: ComponentChildren }): JSX.Element {
  return <span class={`badge ${tone}`}>{children}</span>;
}

const EFFECTS: Readonly<Record<string, [Tone, string]>> = {
  read: ['plain', 'Reads'],
  write: ['warn', 'Writes'],
  destructive: ['bad', 'Destructive'],
  spend: ['warn', 'Spends money'],
};

export function EffectBadge({ effect }: { effect: string }): JSX.Element {
  const [tone, label] = EFFECTS[effect] ?? ['plain', effect];
  return <Badge tone={tone}>{label}</Badge>;
}

export function Heading({ title, children }: { title: string; children: ComponentChildren }): JSX.Element {
  return (
    <header class="heading">
      <h1>{title}</h1>
      <p>{children}</p>
    </header>
  );
}

export function Empty(props: { icon: IconName; title: string; children: ComponentChildren }): JSX.Element {
  return (
    <section class="card empty">
      <Icon name={props.icon} />
      <h2>{props.title}</h2>
      {props.children}
    </section>
  );
}

export function Problem({ error }: { error?: Error }): JSX.Element | null {
  return error ? (
    <p class="problem" role="alert">
      {error.message}
    </p>
  ) : null;
}

interface ChoiceProps<Value extends string> {
  readonly label: string;
  readonly value: Value;
  readonly options: readonly (readonly [value: Value, label: string])[];
  onChange(value: Value): void;
}

export function Choice<Value extends string>({ label, value, options, onChange }: ChoiceProps<Value>): JSX.Element {
  return (
    <label class="field">
      {label}
      <select
        value={value}
        onChange={({ currentTarget }) => onChange(options[currentTarget.selectedIndex]?.[0] ?? value)}
      >
        {options.map(([option, text]) => (
          <option key={option} value={option}>
            {text}
          </option>
        ))}
      </select>
    </label>
  );
}

export function Search(props: { label: string; hint: string; onChange(value: string): void }): JSX.Element {
  return (
    <label class="field wide">
      {props.label}
      <input
        type="search"
        maxLength={100}
        placeholder={props.hint}
        onInput={({ currentTarget }) => props.onChange(currentTarget.value.trim())}
      />
    </label>
  );
}

/** Shares of a cap, side by side. The text beside it gives the same figures. */
export function Meter({ cap, shares }: { cap: string; shares: Readonly<Record<string, string>> }): JSX.Element {
  return (
    <div class="meter" aria-hidden="true">
      {Object.entries(shares).map(
        ([kind, amount]) =>
          Number(amount) > 0 && (
            <span key={kind} class={kind} style={{ width: `${Math.min(Number(amount) / Number(cap), 1) * 100}%` }} />
          ),
      )}
    </div>
  );
}

const moment = new Intl.DateTimeFormat(undefined, {
  month: 'short',
  day: 'numeric',
  hour: 'numeric',
  minute: '2-digit',
});

export function Time({ at }: { at: number | string }): JSX.Element {
  const date = new Date(at);
  return (
    <time dateTime={date.toISOString()} title={date.toLocaleString()}>
      {moment.format(date)}
    </time>
  );
}

export function useNow(): number {
  const [, setTicks] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => setTicks((ticks) => ticks + 1), 1000);
    return () => clearInterval(timer);
  }, []);
  return Date.now();
}

/** Longer than a double click, and than it takes to stop a click that was meant for something else. */
const ARMED_AFTER_MS = 800;

/** False for a moment after a button appears, or its window comes to the front. */
export function useArmed(isShown: boolean): boolean {
  const [isArmed, setArmed] = useState(false);
  useEffect(() => {
    let timer: number | undefined;
    function restart(): void {
      clearTimeout(timer);
      setArmed(false);
      if (isShown && !document.hidden) timer = setTimeout(() => setArmed(true), ARMED_AFTER_MS);
    }
    restart();
    document.addEventListener('visibilitychange', restart);
    return () => {
      clearTimeout(timer);
      document.removeEventListener('visibilitychange', restart);
    };
  }, [isShown]);
  return isShown && isArmed;
}
