// Every call that a window can make. An entry gives the keeper its validation, and the window its types and its stub.
// A new call on a session is one entry here and one method of the registry.

import * as v from 'valibot';
import type { SessionCalls, SessionState } from '../../core/session/backend';
import * as wire from './wire';

interface Traits {
  /** Nobody needs its answer. So it waits in the socket for a keeper that is silent, where another call would fail. */
  isOneWay?: boolean;
  /** Doing it twice would do harm, so it is not sent again when the connection drops before its answer. */
  isOnceOnly?: boolean;
  /** Its last argument is input, which may be too long for one message. The rest of it goes ahead in `part` calls. */
  hasParts?: boolean;
}

interface Call<Arguments extends unknown[], Result> extends Traits {
  schema: v.GenericSchema<unknown, Arguments>;
  /** Never set. It only carries the type. */
  result?: Result;
}

function call<const Items extends v.TupleItems, Result>(
  parameters: Items,
  _result: () => Result,
  traits: Traits = {},
): Call<v.InferOutput<v.TupleSchema<Items, undefined>>, Result> {
  return { schema: v.tuple(parameters), ...traits };
}

const returns = <Result = void>(): Result => undefined as Result;
const ONE_WAY = { isOneWay: true };
const ONCE_ONLY = { isOnceOnly: true };
const INPUT = { isOnceOnly: true, hasParts: true };
const Id = v.string();
const Tab = v.string();
const Text = v.string();

/** Takes the result's type from the method of `SessionCalls`, which also says what the call does. */
const as = <Name extends keyof SessionCalls>(_name: Name): (() => Awaited<ReturnType<SessionCalls[Name]>>) => returns;

export const SESSION_CALLS = {
  write: call([Id, Text], returns, INPUT),
  writeAtFirstPrompt: call([Id, Text], returns, INPUT),
  resize: call([Id, wire.Size], returns, ONE_WAY),
  signal: call([Id, wire.Signal], returns, ONCE_ONLY),
  replay: call([Id], as('replay')),
  text: call([Id], as('text')),
  transcript: call([Id, wire.Amount, wire.TranscriptOptions], as('transcript')),
  search: call([Id, Text, wire.Amount, wire.SearchOptions], as('search')),
  lastLines: call([Id, wire.Amount], as('lastLines')),
  inspect: call([Id], as('inspect')),
  errors: call([Id], as('errors')),
  takeNotices: call([Id], as('takeNotices')),
  markSeen: call([Id], returns, ONE_WAY),
  declare: call([Id, wire.Declaration], returns),
  start: call([Id, wire.StartOptions], as('start'), ONCE_ONLY),
  stop: call([Id, wire.StopOptions], as('stop'), ONCE_ONLY),
  rename: call([Id, Text], returns),
  clear: call([Id], returns),
  configure: call([Id, wire.ScreenOptions, v.nullish(wire.Amount)], returns, ONE_WAY),
  place: call([Id, v.nullable(wire.Placement)], returns, ONE_WAY),
  attach: call([Id, Tab, wire.PartialSize], returns),
  detach: call([Id, Tab], returns, ONE_WAY),
  input: call([Id, Tab, Text], returns, { ...INPUT, isOneWay: true }),
  close: call([Id, wire.Amount, v.nullish(v.boolean())], returns),
};

/** docs/internals/keeper.md describes these. */
export const WINDOW_CALLS = {
  hello: call([Text], returns<wire.Greeting>),
  join: call([Text, wire.WindowInfo], returns),
  describe: call([wire.WindowInfo], returns, ONE_WAY),
  open: call([wire.OpenRequest], returns<SessionState>, ONCE_ONLY),
  part: call([Text], returns),
  wantOutput: call([v.boolean()], returns, ONE_WAY),
  shutDown: call([], returns),
  ping: call([], returns),
  rollCall: call([], returns),
};

export const CALLS = { ...SESSION_CALLS, ...WINDOW_CALLS };

export type CallName = keyof typeof CALLS;
export type SessionCallName = keyof typeof SESSION_CALLS;
export type WindowCallName = keyof typeof WINDOW_CALLS;
export type ArgumentsOf<Name extends CallName> = v.InferOutput<(typeof CALLS)[Name]['schema']>;
export type ResultOf<Name extends CallName> =
  (typeof CALLS)[Name] extends Call<unknown[], infer Result> ? Result : never;
export type Methods<Names extends CallName> = {
  [Name in Names]: (...args: ArgumentsOf<Name>) => Promise<ResultOf<Name>>;
};

export type SessionArguments = [id: string, ...rest: unknown[]];
type Forward = (name: SessionCallName, args: SessionArguments) => Promise<unknown>;

/** A base class with a method for each call on a session. Each method hands its name and arguments to `forward`. */
export const SessionStub: new (forward: Forward) => SessionCalls = class {
  constructor(forward: Forward) {
    for (const name of Object.keys(SESSION_CALLS) as SessionCallName[]) {
      Object.assign(this, { [name]: (...args: SessionArguments) => forward(name, args) });
    }
  }
} as new (forward: Forward) => Methods<SessionCallName>;

/** The reverse of `SessionStub`: calls a method by its name. */
export function invoke(target: Methods<SessionCallName>, name: SessionCallName, args: unknown[]): Promise<unknown> {
  return Reflect.apply(target[name], target, args) as Promise<unknown>;
}
