// The package has no types of its own. These are the parts that are used.
declare module 'js-yaml' {
  export class Type {
    constructor(tag: string, options: { kind: string; construct: (data: unknown) => unknown });
  }
  interface Schema {
    extend(types: { implicit: Type[]; explicit: Type[] }): Schema;
  }
  export const FAILSAFE_SCHEMA: Schema;
  export const types: Record<'merge' | 'null', Type>;
  export function load(text: string, options: { schema: Schema }): unknown;
}
