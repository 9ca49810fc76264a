{{- $values := .Values.agones.autoscaler }}
{{- include "fleetbus.deployment" (dict "root" . "name" "fleetbus-autoscaler" "component" "autoscaler" "values" $values
  "labels" (dict "agones.dev/role" "autoscaler")) }}
{{- include "fleetbus.service" (dict "root" . "name" "fleetbus-autoscaler" "component" "autoscaler" "block" $values.service
  "ports" (list (dict "name" "http" "port" $values.service.port "nodePort" $values.service.nodePort "targetPort" 8080))) }}
