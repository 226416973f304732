/** When the sessions that depend on a declared one may start. Exactly one of the two is set. */
export interface ReadyRule {
  port?: number;
  text?: string;
}

/** An entry of the `operatorTerminal.sessions` setting as plain data, with its variables resolved and its paths absolute. */
export interface Declaration {
  /** The entry's key within its folder. Renaming the session does not change it. */
  name: string;
  directory: string;
  command?: string;
  /** `null` removes a variable. */
  env?: Record<string, string | null>;
  envFile?: string[];
  dependsOn?: string[];
  ready?: ReadyRule;
  restartOnFailure?: boolean;
  brokenWhen?: string[];
  fixedWhen?: string[];
  /** Differs between two versions of the entry. Only a window reads it, to say that a declaration has changed. */
  digest?: string;
}
