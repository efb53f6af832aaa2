import { Search } from "lucide-preact";
import type { ComponentChildren, VNode } from "preact";
import { useEffect, useId, useRef, useState } from "preact/hooks";

interface Labelled {
  label: string;
  hint?: ComponentChildren;
}

interface Wiring {
  id: string;
  "aria-describedby": string | undefined;
}

export type Options<Value extends string> = readonly (readonly [Value, string])[];

function Labelling(
  props: Labelled & { layout?: string; control: (wiring: Wiring) => VNode },
): VNode {
  const { label, hint, layout = "field", control } = props;
  const id = useId();
  return (
    <div class={layout}>
      <label for={id}>{label}</label>
      {control({ id, "aria-describedby": hint ? `${id}-hint` : undefined })}
      {hint && <small id={`${id}-hint`}>{hint}</small>}
    </div>
  );
}

interface FieldProps extends Labelled {
  name: string;
  initial?: string | number | null;
  type?: "text" | "email" | "password" | "tel" | "url" | "number" | "time";
  isOptional?: boolean;
  placeholder?: string;
  autoComplete?: string;
  minLength?: number;
  maxLength?: number;
  min?: number;
  step?: number | "any";
  suggestions?: string[];
}

export function Field(props: FieldProps): VNode {
  const { label, hint, initial, isOptional, suggestions, type = "text", ...rest } = props;
  return (
    <Labelling
      {...{ label, hint }}
      control={(wiring) => (
        <>
          <input
            autoComplete="off"
            {...wiring}
            {...rest}
            type={type as "text"}
            list={suggestions && `${wiring.id}-list`}
            required={!isOptional}
            defaultValue={String(initial ?? "")}
          />
          {suggestions && (
            <datalist id={`${wiring.id}-list`}>
              {suggestions.map((value) => (
                <option key={value} value={value} />
              ))}
            </datalist>
          )}
        </>
      )}
    />
  );
}

type AreaProps = Omit<FieldProps, "type" | "min" | "step" | "suggestions"> & { rows: number };

export function TextArea({ label, hint, initial, isOptional, ...rest }: AreaProps): VNode {
  return (
    <Labelling
      {...{ label, hint }}
      control={(wiring) => (
        <textarea
          {...wiring}
          {...rest}
          required={!isOptional}
          defaultValue={String(initial ?? "")}
        />
      )}
    />
  );
}

interface SelectProps<Value extends string> extends Labelled {
  name?: string;
  options: Options<Value>;
  /** With `onChange` it is shown as given. Without, it is only where the choice starts. */
  value?: Value;
  onChange?: (value: Value) => void;
  /** Lays it out as a row of a list of settings. */
  isSetting?: boolean;
}

export function Select<Value extends string>(props: SelectProps<Value>): VNode {
  const { label, hint, name, options, value, onChange, isSetting } = props;
  const [own, setOwn] = useState(value ?? options[0]?.[0]);
  return (
    <Labelling
      {...{ label, hint }}
      layout={isSetting ? "setting" : "field"}
      control={(wiring) => (
        <select
          {...wiring}
          name={name}
          value={onChange ? value : own}
          onChange={({ currentTarget }) => (onChange ?? setOwn)(currentTarget.value as Value)}
        >
          {options.map(([option, title]) => (
            <option key={option} value={option}>
              {title}
            </option>
          ))}
        </select>
      )}
    />
  );
}

export function ZoneField({ initial, hint }: { initial: string; hint?: string }): VNode {
  const zones = [...new Set([initial, "UTC", ...Intl.supportedValuesOf("timeZone")])].sort();
  const options = zones.map((zone) => [zone, zone.replaceAll("_", " ")] as const);
  return <Select label="Time zone" name="timezone" value={initial} {...{ options, hint }} />;
}

interface SwitchProps extends Labelled {
  isOn: boolean;
  onChange: (isOn: boolean) => void;
}

export function Switch({ label, hint, isOn, onChange }: SwitchProps): VNode {
  return (
    <Labelling
      {...{ label, hint }}
      layout="setting"
      control={(wiring) => (
        <button
          {...wiring}
          type="button"
          class="switch"
          role="switch"
          aria-checked={isOn}
          onClick={() => onChange(!isOn)}
        />
      )}
    />
  );
}

export function Checkbox(
  props: Labelled & { name: string; isOn?: boolean; isRequired?: boolean },
): VNode {
  const { label, hint, name, isOn, isRequired } = props;
  return (
    <Labelling
      {...{ label, hint }}
      layout="check"
      control={(wiring) => (
        <input
          {...wiring}
          type="checkbox"
          name={name}
          defaultChecked={isOn}
          required={isRequired}
        />
      )}
    />
  );
}

interface ChoicesProps<Value extends string> {
  label: string;
  value: Value;
  onChange: (value: Value) => void;
  choices: { value: Value; title: string; text: string }[];
}

/** Radio buttons with room to explain each. */
export function Choices<Value extends string>(props: ChoicesProps<Value>): VNode {
  const name = useId();
  return (
    <div class="choices" role="radiogroup" aria-label={props.label}>
      {props.choices.map(({ value, title, text }) => (
        <label key={value} class="choice">
          <input
            type="radio"
            name={name}
            checked={value === props.value}
            onChange={() => props.onChange(value)}
          />
          <strong>{title}</strong>
          <small>{text}</small>
        </label>
      ))}
    </div>
  );
}

interface SegmentsProps<Value extends string> {
  label: string;
  options: Options<Value>;
  value: Value;
  onChange: (value: Value) => void;
}

export function Segments<Value extends string>(props: SegmentsProps<Value>): VNode {
  return (
    <div class="segments" role="group" aria-label={props.label}>
      {props.options.map(([value, title]) => (
        <button
          key={value}
          type="button"
          aria-pressed={value === props.value}
          onClick={() => props.onChange(value)}
        >
          {title}
        </button>
      ))}
    </div>
  );
}

/** Reports its words once typing pauses. */
export function SearchBox(props: {
  label: string;
  onSearch: (words: string) => void;
  takesFocus?: boolean;
}): VNode {
  const { label, onSearch, takesFocus } = props;
  const input = useRef<HTMLInputElement>(null);
  useEffect(() => {
    if (takesFocus) input.current?.focus();
  }, []);
  const [typed, setTyped] = useState("");
  useEffect(() => {
    const timer = setTimeout(() => onSearch(typed.trim()), 180);
    return () => clearTimeout(timer);
  }, [typed]);
  return (
    <div class="search">
      <Search />
      <input
        ref={input}
        type="search"
        aria-label={label}
        placeholder={label}
        maxLength={100}
        onInput={({ currentTarget }) => setTyped(currentTarget.value)}
      />
    </div>
  );
}
