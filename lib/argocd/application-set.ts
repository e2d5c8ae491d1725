import type { Construct } from 'constructs';
import type * as crd from '../../imports/argocd';
import { unknownFieldProblems } from '../checks/schema';
import { APPLICATION } from '../manifest/argocd';
import type { Report } from '../manifest/finding';
import { isList, isMap } from '../manifest/json';
import { Manifest, type Plain } from '../synth/manifest';
import { argoManifest, type ArgoObjectProps, splitProps } from './argo-object';
import { resolveTemplate } from './resolve-spec';
import { type DataParam, type Param, type Params, paramsOf, type Scalar, type WithParams } from './templates/param';
import { type RenderContext, renderGenerator } from './templates/render-generator';
import { Renderer } from './templates/renderer';
import { eitherOf, type Shape, shapeOf } from './templates/shape';
import {
  type ApplicationTemplate,
  definitionOf,
  isTypedGenerator,
  type RowOf,
  type TypedGenerator,
} from './templates/typed-generator';

/** Any part of `T`. A parameter of the right type may stand anywhere, and `null` removes a field. */
export type Patch<T> = unknown extends T
  ? unknown
  : T extends Scalar
    ? T | Param<T extends boolean ? boolean : T> | null
    : T extends readonly (infer Item)[]
      ? readonly Patch<Item>[] | DataParam<readonly unknown[] | null> | null
      : { readonly [Key in keyof T]?: Patch<T[Key]> } | DataParam<object | null> | null;

/** Argo CD does not let a patch change the project. */
export type TemplatePatch = NonNullable<
  Patch<{ metadata: crd.TemplateMetadata; spec: Omit<crd.ApplicationSpec, 'project'> }>
>;

/** The fields of an ApplicationSet's `spec`, and its metadata. */
export interface ApplicationSetProps<G extends readonly TypedGenerator[] = readonly TypedGenerator[]>
  extends ArgoObjectProps, Omit<crd.ApplicationSetSpec, 'generators' | 'template' | 'templatePatch'> {
  /** Generators from `Generators`, or specs as they stand in YAML, whose parameters a template function cannot read. */
  readonly generators: G | readonly crd.GeneratorSpec[];
  /**
   * A function of the parameters that every row of every generator supplies, or a template as it stands in YAML.
   * A function turns on `goTemplate`, with `goTemplateOptions: ['missingkey=error']` unless you give others, or `[]`.
   */
  readonly template: ((params: Params<RowOf<G[number]>>) => WithParams<ApplicationTemplate>) | ApplicationTemplate;
  /** Merged into each generated Application. It can set the booleans, numbers and lists that a template cannot. */
  readonly templatePatch?: ((params: Params<RowOf<G[number]>>) => TemplatePatch) | string;
}

/** An Argo CD ApplicationSet: one template, rendered into an Application for each row of its generators. */
export class ApplicationSet<const G extends readonly TypedGenerator[] = readonly TypedGenerator[]> extends Manifest {
  readonly #spec: Omit<crd.ApplicationSetSpec, 'generators' | 'template' | 'templatePatch'>;
  readonly #generators: unknown;
  readonly #shape: Shape;
  readonly #template: Part;
  readonly #patch: Part;

  constructor(scope: Construct, id: string, props: ApplicationSetProps<G>) {
    const [metadata, { generators, template, templatePatch, ...spec }] = splitProps(scope, id, props);
    super(scope, id, argoManifest('ApplicationSet', metadata));
    this.#spec = spec;
    this.#generators = generators;
    const listed: readonly unknown[] = isList(generators) ? generators : [];
    this.#shape = eitherOf(
      listed.map((generator) => (isTypedGenerator(generator) ? definitionOf(generator).shape : shapeOf({}))),
    );

    const params = paramsOf<RowOf<G[number]>>(this.#shape);
    this.#template =
      typeof template === 'function' ? { typed: true, value: template(params) } : { typed: false, value: template };
    this.#patch =
      typeof templatePatch === 'function'
        ? { typed: true, value: templatePatch(params) }
        : { typed: false, value: templatePatch };
  }

  /** @internal */
  protected override renderFields(plain: Plain, report: Report): Record<string, unknown> {
    const renderer = new Renderer(report);
    const context = { plain, renderer, report };
    const parts = {
      generators: this.renderGenerators(context),
      template: this.renderTemplate(context),
      templatePatch: this.renderPatch(context),
    };
    const { goTemplate = true, goTemplateOptions = ['missingkey=error'] } = this.#spec;
    const spec = {
      ...this.#spec,
      ...(this.#template.typed && {
        goTemplate,
        goTemplateOptions: goTemplateOptions.length > 0 ? goTemplateOptions : undefined,
      }),
      ...parts,
    };

    if ((renderer.wroteGo || this.#template.typed) && !spec.goTemplate) {
      const message = "Typed parameters are written in Go's template syntax, but goTemplate is off.";
      report({ path: ['spec', 'goTemplate'], message, fix: 'Set goTemplate to true.' });
    }
    if (renderer.wroteValuesText && setsValuesObject(parts)) {
      report({
        path: ['spec', 'template'],
        message:
          'Helm values with a null or a typed parameter are written as `values`, which a `valuesObject` from a patch or another template would replace whole.',
        fix: 'Keep all Helm values in one place. Template.when() and Template.optional() vary them by row.',
      });
    }
    return { spec };
  }

  private renderGenerators(context: RenderContext): unknown {
    if (!isList(this.#generators)) return this.#generators;
    return this.#generators.map((generator, index) =>
      isTypedGenerator(generator)
        ? renderGenerator(definitionOf(generator), { path: ['spec', 'generators', index], depth: 0 }, context)
        : generator,
    );
  }

  private renderTemplate({ plain, renderer, report }: RenderContext): unknown {
    const path = ['spec', 'template'];
    const template = plain(resolveTemplate(this.#template.value, path, report), path);
    if (this.#template.typed && template !== undefined) return renderer.template(template, path, this.#shape);
    return template;
  }

  private renderPatch({ plain, renderer, report }: RenderContext): unknown {
    if (!this.#patch.typed) return this.#patch.value;
    const path = ['spec', 'templatePatch'];
    const patch = plain(this.#patch.value, path) ?? {};
    for (const problem of isMap(patch) ? unknownFieldProblems(APPLICATION, patch) : []) {
      report({ ...problem, path: [...path, ...problem.path] });
    }
    return renderer.yaml(patch, path, this.#shape);
  }
}

/** A part of the spec, and whether a function of the parameters gave it. */
interface Part {
  readonly typed: boolean;
  readonly value: unknown;
}

/** True if a patch or a generator's template is in play, and the set has a `valuesObject` anywhere. */
function setsValuesObject({ generators, template, templatePatch }: Record<string, unknown>): boolean {
  const overrides = JSON.stringify([generators, templatePatch]);
  return (
    overrides.includes('valuesObject') ||
    (overrides.includes('"helm":{') && JSON.stringify(template).includes('"valuesObject"'))
  );
}
