/** The parts of Kubernetes and Argo CD objects that tests read. */
export interface KubeObject {
  apiVersion: string;
  kind: string;
  metadata: {
    name: string;
    namespace?: string;
    uid: string;
    labels?: Record<string, string>;
    annotations?: Record<string, string>;
    finalizers?: string[];
    deletionTimestamp?: string;
    ownerReferences?: { kind: string; name: string }[];
  };
  data?: Record<string, string>;
  spec?: Record<string, unknown>;
}

interface Condition {
  type: string;
  status?: string;
  message: string;
}

export interface Application extends KubeObject {
  status?: {
    sync?: { status: string; revision?: string; revisions?: string[] };
    health?: { status?: string };
    conditions?: Condition[];
    operationState?: { phase: string; message?: string };
    resources?: { kind: string; name: string; namespace?: string; status?: string; requiresPruning?: boolean }[];
  };
}

export interface ApplicationSet extends KubeObject {
  status?: { conditions?: Condition[] };
}

/** As `argocd-server` returns it: never stored, so without a kind or a uid. */
export interface GeneratedApplication {
  metadata: Omit<KubeObject['metadata'], 'uid'>;
  spec: Record<string, unknown>;
}
