// The graph that `dependsOn` makes of a folder's declared sessions. This needs no editor.

import { TerminalError } from '../base/errors';
import { addTo } from '../pty/process-table';
import type { Declaration } from './declaration';

type Dependent = Pick<Declaration, 'name' | 'dependsOn'>;

/** `wanted` and all that it depends on. Dependencies come first, and otherwise the order is that of `all`. */
export function withDependencies<Session extends Dependent>(wanted: Session[], all: Session[]): Session[] {
  const positions = new Map(all.map(({ name }, index) => [name, index]));
  const seen = new Set<number>();
  const ordered: Session[] = [];
  const visit = (names: string[]): void => {
    for (const position of names.flatMap((name) => positions.get(name) ?? []).sort((a, b) => a - b)) {
      if (seen.has(position)) continue;
      seen.add(position);
      visit(all[position].dependsOn ?? []);
      ordered.push(all[position]);
    }
  };
  visit(wanted.map(({ name }) => name));
  return ordered;
}

/**
 * Why sessions could never start, by name: they depend, directly or through others, on a name that is not declared or
 * on a circle. Sessions that have the same cause share one error. `leftOut` says why each entry that is wrong is not
 * in `all`.
 */
export function dependencyProblems(all: Dependent[], leftOut: Map<string, TerminalError>): Map<string, TerminalError> {
  const needs = new Map(all.map(({ name, dependsOn = [] }) => [name, dependsOn]));
  const dependents = new Map<string, string[]>();
  for (const [name, needed] of needs) {
    for (const other of needed) addTo(dependents, other, name);
  }
  const problems = new Map<string, TerminalError>();
  const block = (names: string[], problem: TerminalError): void => {
    const blocked = new Set(names);
    // A Set's loop also visits what is added during it.
    for (const name of blocked) for (const dependent of dependents.get(name) ?? []) blocked.add(dependent);
    for (const name of blocked) if (!problems.has(name)) problems.set(name, problem);
  };

  for (const [name, names] of dependents)
    if (!needs.has(name)) block(names, leftOut.get(name) ?? notDeclared(name, names));

  // What is left once every session that can be put in order has been is in a circle, or depends on one.
  const ordered = new Set([...dependents.keys(), ...needs.keys()].filter((name) => !needs.get(name)?.length));
  const unordered = (name: string): string | undefined => needs.get(name)?.find((other) => !ordered.has(other));
  for (const name of ordered) for (const next of dependents.get(name) ?? []) if (!unordered(next)) ordered.add(next);
  const walked = new Set(ordered);
  for (const start of needs.keys()) {
    const path: string[] = [];
    let name = start;
    for (; !walked.has(name); name = unordered(name) ?? name) {
      walked.add(name);
      path.push(name);
    }
    const circle = path.includes(name) ? path.slice(path.indexOf(name)) : [];
    if (circle.length === 0) continue;
    const problem = inCircle(circle);
    block(circle, problem);
    for (const member of circle) problems.set(member, problem);
  }
  return problems;
}

function notDeclared(name: string, dependents: string[]): TerminalError {
  return new TerminalError(
    'BAD_ARGUMENT',
    '"{0}" is not declared, so what depends on it cannot start: {1}. Declare it in operatorTerminal.sessions, or correct "dependsOn".',
    name,
    dependents.map((dependent) => `"${dependent}"`).join(', '),
  );
}

function inCircle(names: string[]): TerminalError {
  return new TerminalError(
    'BAD_ARGUMENT',
    '"dependsOn" goes round in a circle, so these cannot start: {0}. Remove one of those links in operatorTerminal.sessions.',
    [...names, names[0]].map((name) => `"${name}"`).join(' → '),
  );
}
