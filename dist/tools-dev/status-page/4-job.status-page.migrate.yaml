---
apiVersion: batch/v1
kind: Job
metadata:
  name: migrate
  namespace: status-page
  annotations:
    argocd.argoproj.io/hook: PreSync
    argocd.argoproj.io/hook-delete-policy: BeforeHookCreation
spec:
  template:
    metadata:
      labels:
        cdk8s.io/metadata.addr: root-status-page-workload-migrate-c89d2fb9
    spec:
      automountServiceAccountToken: false
      containers:
        - name: main
          args:
            - migrate
          image: registry.example.com/platform/status-page:1.4.0
          imagePullPolicy: Always
          resources:
            limits:
              cpu: "1500m"
              memory: "2048Mi"
            requests:
              cpu: "1000m"
              memory: "512Mi"
          securityContext:
            allowPrivilegeEscalation: false
            privileged: false
            readOnlyRootFilesystem: true
            runAsNonRoot: true
      dnsPolicy: ClusterFirst
      hostNetwork: false
      restartPolicy: Never
      securityContext:
        fsGroupChangePolicy: Always
        runAsNonRoot: true
      setHostnameAsFQDN: false
      shareProcessNamespace: false
      terminationGracePeriodSeconds: 30
