/** The end of a help page. Each example is what it does, and the arguments that do it. */
export function examples(...entries: readonly (readonly [purpose: string, args: string])[]): string {
  return `\nExamples:\n${entries.map(([purpose, args]) => `  # ${purpose}\n  cdk8s-gitops ${args}`).join('\n\n')}`;
}
