{{- $account := .Values.agones.serviceaccount.sdk }}
{{- range uniq .Values.gameservers.namespaces }}
{{- include "fleetbus.serviceAccount" (dict "root" $ "name" $account.name "namespace" . "annotations" (get $account.annotations .)) }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
{{ include "fleetbus.metadata" (dict "root" $ "name" "agones-gameserver-safe-to-evict-false" "namespace" .) }}
spec:
  maxUnavailable: 0%
  selector:
    matchLabels: {agones.dev/safe-to-evict: "false"}
{{- end }}
{{- if .Values.agones.rbacEnabled }}
---
# Set-ups made for Agones bind this role. The sidecar never calls the API server, so it grants nothing.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
{{ include "fleetbus.metadata" (dict "root" . "name" "agones-sdk" "cluster" true) }}
{{- end }}
