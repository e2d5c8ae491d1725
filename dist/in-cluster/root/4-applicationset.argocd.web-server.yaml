---
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata:
  name: web-server
  namespace: argocd
spec:
  generators:
    - list:
        elements:
          - cluster: tools-dev
            replicas: 1
            version: "20.0.2"
          - cluster: preprod
            replicas: 1
            version: "20.0.2"
          - cluster: prod
            replicas: 3
            version: "20.0.1"
  goTemplate: true
  goTemplateOptions:
    - missingkey=error
  template:
    metadata:
      name: "{{.cluster}}-web-server"
    spec:
      destination:
        name: "{{.cluster}}"
        namespace: web-server
      project: web-server
      source:
        chart: nginx
        helm:
          values: |
            replicaCount: {{ toJson .replicas }}
            service:
              type: ClusterIP
        repoURL: registry-1.docker.io/bitnamicharts
        targetRevision: "{{.version}}"
      syncPolicy:
        automated:
          allowEmpty: false
          prune: true
          selfHeal: true
        syncOptions:
          - CreateNamespace=true
          - PrunePropagationPolicy=foreground
          - PruneLast=true
