---
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata:
  name: guestbook
  namespace: argocd
spec:
  generators:
    - clusters:
        selector:
          matchLabels:
            environment: production
    - list:
        elements:
          - name: preprod
            server: https://10.0.10.31:6443
  goTemplate: true
  goTemplateOptions:
    - missingkey=error
  template:
    metadata:
      name: "{{.name}}-guestbook"
    spec:
      destination:
        namespace: guestbook
        server: "{{.server}}"
      project: default
      source:
        path: guestbook
        repoURL: https://git.example.com/platform/apps.git
        targetRevision: HEAD
      syncPolicy:
        automated:
          prune: true
          selfHeal: true
