import type { JsonMap } from '../manifest/json';

export { TemplateError, TemplateLimitError, TemplateUnresolvedError } from './errors';
export { TEMPLATE_LIMITS } from './limits';

/** The two fields of an ApplicationSet's spec that choose its template engine. */
export interface TemplateDialect {
  /** @default false, which is fasttemplate: `{{name}}` is replaced if `name` is a string parameter, and kept if not. */
  readonly goTemplate?: boolean;
  /** Only `missingkey=default|invalid|zero|error` exist, and the last one wins. Any other is a `TemplateError`. */
  readonly goTemplateOptions?: readonly string[];
}

export interface CompiledTemplate {
  /**
   * Argo CD's `Render.Replace`. Numbers in `params` are float64, maps are `map[string]any` and lists are `[]any`,
   * unless marked by `stringMap` or `stringList`. It never changes `params`.
   *
   * @throws TemplateError, TemplateUnresolvedError or TemplateLimitError. Messages are lower-case clauses.
   */
  render(params: JsonMap): string;
  /**
   * The parameter paths that the text names, in any branch: `.path.basename` gives `['path', 'basename']`.
   * A fasttemplate tag is one key: `['path.basename']`. Keys reached through variables, `index` or a moved dot are left out.
   */
  fields(): string[][];
}

/**
 * Parses a template once, for any number of renderings.
 *
 * @throws TemplateError or TemplateLimitError
 */
export declare function compileTemplate(text: string, dialect: TemplateDialect): CompiledTemplate;

/** A `render` for one ApplicationSet, which compiles each distinct text once. */
export declare function templateRenderer(dialect: TemplateDialect): (text: string, params: JsonMap) => string;

/** Marks this very object as Go's `map[string]string` and returns it. A copy is not marked. */
export declare function stringMap(map: Record<string, string>): Record<string, string>;
/** Marks this very array as Go's `[]string` and returns it. A copy is not marked. */
export declare function stringList(list: string[]): string[];
/** Marks this very array as Go's `[]map[string]any`, as `flatList` makes it, and returns it. */
export declare function mapList(list: JsonMap[]): JsonMap[];
/** True for what `stringMap` marked. mergo, for one, treats the two kinds of map differently. */
export declare function isStringMap(value: unknown): boolean;

/** Argo CD's `SanitizeName`, which is also the template function `normalize`. */
export declare function sanitizeName(name: string): string;
