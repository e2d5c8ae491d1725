---
apiVersion: v1
kind: Service
metadata:
  name: status-page
  namespace: status-page
spec:
  externalIPs: []
  ports:
    - port: 8080
      targetPort: 8080
  selector:
    cdk8s.io/metadata.addr: root-status-page-workload-server-c85bac20
  type: ClusterIP
