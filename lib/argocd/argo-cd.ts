import { Chart } from 'cdk8s';
import type { Construct } from 'constructs';
import * as v from 'valibot';
import { DEFAULT_NAMESPACE } from '../manifest/argocd';
import { type JsonMap, mapAt, textAt } from '../manifest/json';
import { DNS_LABEL } from '../manifest/names';
import { toPlain } from '../manifest/plain';
import { writeYaml } from '../manifest/yaml-writer';
import { hasCredentials } from '../secrets/detect';
import { reportLater, requireContext } from '../synth/context';
import { Manifest } from '../synth/manifest';
import { type Draft, participate } from '../synth/participant';
import { checkProps, fields, map, text } from '../synth/props';
import { BOOTSTRAP, bootstrapPrerequisites, registerArgoCd } from './bootstrap';
import { argoCdValues, chartName } from './ha-values';
import { installScript } from './install-script';
import { trustIn } from './repository';

const CHART = { repository: 'https://argoproj.github.io/argo-helm', version: '10.1.1' };

// No cluster's folder can start with an underscore.
const VALUES_FILE = '_argocd/argo-cd.values';
const INSTALL_SCRIPT = '_argocd/install.sh';

export interface ArgoCdProps {
  /**
   * The Helm release's name.
   * @default the construct's id
   */
  readonly name?: string;
  /** @default 'argocd' */
  readonly namespace?: string;
  /**
   * Values for the chart, merged over ours map by map. A list replaces, and `null` removes a default.
   * @default the stateless, highly available values alone
   */
  readonly values?: object;
  /**
   * A mirror of the chart's repository, over HTTP or as `oci://`.
   * @default 'https://argoproj.github.io/argo-helm'
   */
  readonly chartRepository?: string;
}

const PROPS = fields({
  name: v.pipe(
    text,
    v.check(
      (name) => name.length <= 53 && DNS_LABEL.accepts(name),
      'A Helm release takes at most 53 lower-case letters, digits and "-".',
    ),
  ),
  namespace: v.optional(text),
  values: v.optional(map),
  chartRepository: v.optional(
    v.pipe(
      text,
      v.regex(/^(https?|oci):\/\/\S+$/, 'Give an https:// or oci:// URL.'),
      v.check((url) => !hasCredentials(url), 'Take the credentials out of the URL.'),
    ),
  ),
});

/**
 * Argo CD on the hub, stateless and highly available: its Helm values, and a script that installs it and applies the
 * root. Objects created in this scope are applied by that script, before any root exists.
 */
export class ArgoCd extends Chart {
  constructor(scope: Construct, id: string, props: ArgoCdProps = {}) {
    const { name = id, namespace = DEFAULT_NAMESPACE } = props;
    super(scope, id, { namespace });
    requireContext(this, 'An ArgoCd writes Helm values and a script');
    const other = registerArgoCd(this);
    if (other) {
      const message = `The app already has an ArgoCd, ${other.node.path}.`;
      reportLater(this, { path: [], message, fix: 'Use one GitOpsApp, with its own outdir, for each hub.' });
    }
    participate(this, { plan: (plan) => plan.place(this, BOOTSTRAP) });
    if (other || !checkProps(this, PROPS, { ...props, name })) return;

    new Manifest(this, 'Namespace', { apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace } });
    participate(this, { finish: (draft) => addFiles(draft, { ...props, name, namespace }) });
  }
}

function addFiles(draft: Draft, props: ArgoCdProps & { name: string; namespace: string }): void {
  const { name: release, namespace, chartRepository: repository = CHART.repository } = props;
  const own = mapAt(toPlain(props.values, (problem) => draft.report(problem), ['values']));
  const values = argoCdValues(own, draft.fleet, trustIn(draft.constructs));
  draft.addFile({
    path: VALUES_FILE,
    content: `# Helm values for the argo-cd chart ${CHART.version}.\n${writeYaml(values)}`,
  });

  const prerequisites = bootstrapPrerequisites(draft.fleet).map((resource) => draft.fileOf(resource));
  const content = installScript({
    release,
    namespace,
    chart: { ...CHART, repository },
    service: serviceName(release, values),
    valuesFile: VALUES_FILE,
    manifests: [...prerequisites.sort(), BOOTSTRAP.path],
  });
  draft.addFile({ path: INSTALL_SCRIPT, content, executable: true });
}

/** Follows the chart's `argo-cd.server.fullname`. */
function serviceName(release: string, values: JsonMap): string {
  const name = chartName(values);
  const fullName = textAt(values, 'fullnameOverride') || (release.includes(name) ? release : `${release}-${name}`);
  return `${fullName}-${textAt(values, 'server', 'name') ?? 'server'}`.slice(0, 63).replace(/-$/, '');
}
