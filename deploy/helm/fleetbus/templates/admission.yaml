{{- $settings := include "fleetbus.settings" . | fromYaml }}
{{- $controller := .Values.agones.controller }}
{{- $annotations := dict }}
{{- if eq $settings.controller.source "certManager" }}
{{- $_ := set $annotations "cert-manager.io/inject-ca-from" (printf "%s/fleetbus-controller-tls" .Release.Namespace) }}
{{- end }}
{{- $ca := ternary (b64enc $controller.tlsCert) "" (eq $settings.controller.source "values") }}
{{- $mutate := dict "root" . "ca" $ca "path" "/mutate" }}
{{- $validate := dict "root" . "ca" $ca "path" "/validate" }}

{{- /* An edit or deletion of a running GameServer goes through with the controller down: those webhooks are Ignore. */}}
{{- if .Values.agones.registerWebhooks }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
{{ include "fleetbus.metadata" (dict "root" . "name" $settings.mutatingWebhook "cluster" true "annotations" $annotations) }}
webhooks:
  - name: mutations.agones.dev
    {{- include "fleetbus.webhook" (merge (dict "policy" "Fail") $mutate) | nindent 4 }}
    rules:
      - {apiGroups: [agones.dev], apiVersions: [v1], resources: [fleets], operations: [CREATE, UPDATE]}
      - {apiGroups: [autoscaling.agones.dev], apiVersions: [v1], resources: [fleetautoscalers], operations: [CREATE, UPDATE]}
  - name: new-servers.mutations.agones.dev
    {{- include "fleetbus.webhook" (merge (dict "policy" "Fail" "usersOnly" true) $mutate) | nindent 4 }}
    rules:
      - {apiGroups: [agones.dev], apiVersions: [v1], resources: [gameservers, gameserversets], operations: [CREATE]}
  - name: edits.mutations.agones.dev
    {{- include "fleetbus.webhook" (merge (dict "policy" "Ignore" "usersOnly" true) $mutate) | nindent 4 }}
    rules:
      - {apiGroups: [agones.dev], apiVersions: [v1], resources: [gameservers, gameserversets], operations: [UPDATE]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
{{ include "fleetbus.metadata" (dict "root" . "name" $settings.validatingWebhook "cluster" true "annotations" $annotations) }}
webhooks:
  - name: validations.agones.dev
    {{- include "fleetbus.webhook" (merge (dict "policy" "Fail") $validate) | nindent 4 }}
    rules:
      - {apiGroups: [agones.dev], apiVersions: [v1], resources: [fleets], operations: [CREATE, UPDATE]}
      - {apiGroups: [autoscaling.agones.dev], apiVersions: [v1], resources: [fleetautoscalers], operations: [CREATE, UPDATE]}
      - {apiGroups: [multicluster.agones.dev], apiVersions: [v1], resources: [gameserverallocationpolicies], operations: [CREATE, UPDATE]}
  - name: new-servers.validations.agones.dev
    {{- include "fleetbus.webhook" (merge (dict "policy" "Fail" "usersOnly" true) $validate) | nindent 4 }}
    rules:
      - {apiGroups: [agones.dev], apiVersions: [v1], resources: [gameservers], operations: [CREATE]}
      - {apiGroups: [agones.dev], apiVersions: [v1], resources: [gameserversets], operations: [CREATE, UPDATE]}
  - name: edits.validations.agones.dev
    {{- include "fleetbus.webhook" (merge (dict "policy" "Ignore" "usersOnly" true) $validate) | nindent 4 }}
    rules:
      - {apiGroups: [agones.dev], apiVersions: [v1], resources: [gameservers], operations: [UPDATE, DELETE]}
{{- end }}
{{- with $settings.apiService }}
---
apiVersion: apiregistration.k8s.io/v1
kind: APIService
{{ include "fleetbus.metadata" (dict "root" $ "name" . "cluster" true "annotations" $annotations) }}
spec:
  group: allocation.agones.dev
  version: v1
  groupPriorityMinimum: 1000
  versionPriority: 15
  service: {name: agones-controller-service, namespace: {{ $.Release.Namespace | quote }}, port: {{ $controller.service.port }}}
  {{- with $ca }}
  caBundle: {{ . }}
  {{- end }}
{{- end }}

{{- /* root, path, policy, ca; optional: usersOnly, which exempts the controller's own writes */}}
{{- define "fleetbus.webhook" -}}
admissionReviewVersions: [v1]
sideEffects: NoneOnDryRun
timeoutSeconds: 10
failurePolicy: {{ .policy }}
clientConfig:
  service: {name: agones-controller-service, namespace: {{ .root.Release.Namespace | quote }}, port: {{ .root.Values.agones.controller.service.port }}, path: {{ .path }}}
  {{- with .ca }}
  caBundle: {{ . }}
  {{- end }}
{{- if .usersOnly }}
matchConditions:
  - name: not-the-controller
    expression: request.userInfo.username != "system:serviceaccount:{{ .root.Release.Namespace }}:{{ .root.Values.agones.serviceaccount.controller.name }}"
{{- end }}
{{- end }}
