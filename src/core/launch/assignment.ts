/** A piece of a variable's value: plain text, or a reference to another variable. */
export type ValuePart =
  | string
  | {
      name: string;
      /** The default in `${NAME:-default}`. */
      fallback?: ValuePart[];
      /** `$NAME` without braces, which stays as written if NAME is not set. */
      isBare?: boolean;
    };

/** Gives a variable a value. Its references stay symbolic, because only the user's shell knows what they stand for. */
export interface Assignment {
  name: string;
  /** `null` removes the variable. */
  value: ValuePart[] | null;
}
