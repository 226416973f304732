// TypeScript refuses to import an ES module here, which the bundler does without trouble.
declare module 'string-width' {
  export default function stringWidth(text: string): number;
}
