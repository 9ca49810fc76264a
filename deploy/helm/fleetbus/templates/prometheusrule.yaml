{{- $rule := .Values.agones.metrics.prometheusRule }}
{{- if $rule.enabled }}
{{- $group := first (.Files.Get "files/alerts.yaml" | fromYaml).groups }}
{{- $names := list }}
{{- $kept := list }}
{{- range $group.rules }}
{{- $names = append $names .alert }}
{{- if not (has .alert $rule.without) }}
{{- $kept = append $kept . }}
{{- end }}
{{- end }}
{{- range $rule.without }}
{{- if not (has . $names) }}
{{- fail (printf "agones.metrics.prometheusRule.without names %s, which is not one of %s" . (join ", " $names)) }}
{{- end }}
{{- end }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
{{ include "fleetbus.metadata" (dict "root" . "name" "fleetbus" "labels" $rule.labels) }}
spec:
  groups:
    - name: {{ $group.name }}
      rules: {{- toYaml $kept | nindent 8 }}
{{- end }}
