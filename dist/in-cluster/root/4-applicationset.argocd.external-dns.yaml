---
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata:
  name: external-dns
  namespace: argocd
spec:
  generators:
    - list:
        elements:
          - cluster: preprod
            zone: internal
          - cluster: prod
            zone: public
  goTemplate: true
  goTemplateOptions:
    - missingkey=error
  syncPolicy:
    applicationsSync: create-update
    preserveResourcesOnDeletion: true
  template:
    metadata:
      name: "{{.cluster}}-external-dns"
      labels:
        zone: "{{.zone}}"
    spec:
      destination:
        name: "{{.cluster}}"
        namespace: external-dns
      project: default
      source:
        path: "external-dns/{{.cluster}}"
        repoURL: https://git.example.com/platform/apps.git
        targetRevision: HEAD
