// The package has no types of its own. This is the one function that is used.
declare module 'js-yaml' {
  export function load(text: string): unknown;
}
