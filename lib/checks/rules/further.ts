import type { Rule } from '../rule';

export const FURTHER_RULES: readonly Rule[] = [];
