/** Warnings that only a construct can give, because no manifest shows their cause. They are suppressed like rules. */
export const CONSTRUCT_WARNINGS = {
  'chart-value-unknown': 'A value for another version of the argo-cd chart is not one that the pinned version has.',
} as const;

export type ConstructWarning = keyof typeof CONSTRUCT_WARNINGS;
