{{- /* Certificates from cert-manager or from the values. The hook makes the others. */}}
{{- $settings := include "fleetbus.settings" . | fromYaml }}
{{- $issuer := .Values.certManager.issuerRef }}
{{- if and .Values.certManager.enabled (not $issuer) }}
{{- $issuer = dict "name" "fleetbus-ca" "kind" "Issuer" }}
---
apiVersion: cert-manager.io/v1
kind: Issuer
{{ include "fleetbus.metadata" (dict "root" . "name" "fleetbus-self-signed") }}
spec: {selfSigned: {}}
---
apiVersion: cert-manager.io/v1
kind: Certificate
{{ include "fleetbus.metadata" (dict "root" . "name" "fleetbus-ca") }}
spec:
  secretName: fleetbus-ca
  commonName: fleetbus
  isCA: true
  duration: 87600h
  # A running game server keeps the authority that it started with.
  privateKey: {algorithm: ECDSA, size: 256, rotationPolicy: Never}
  issuerRef: {name: fleetbus-self-signed, kind: Issuer}
---
apiVersion: cert-manager.io/v1
kind: Issuer
{{ include "fleetbus.metadata" (dict "root" . "name" "fleetbus-ca") }}
spec: {ca: {secretName: fleetbus-ca}}
{{- end }}

{{- range $component, $secret := dict "allocator" "allocator-tls" "controller" "fleetbus-controller-tls" "nats" "fleetbus-nats-tls" }}
{{- $certificate := index $settings $component }}
{{- if eq $certificate.source "certManager" }}
{{- $names := list }}
{{- $addresses := list }}
{{- range $certificate.hosts }}
{{- if regexMatch "^[0-9.]+$|:" . }}{{ $addresses = append $addresses . }}{{ else }}{{ $names = append $names . }}{{ end }}
{{- end }}
---
apiVersion: cert-manager.io/v1
kind: Certificate
{{ include "fleetbus.metadata" (dict "root" $ "name" $secret) }}
spec:
  secretName: {{ $secret }}
  commonName: {{ first $names }}
  dnsNames: {{ toJson $names }}
  {{- with $addresses }}
  ipAddresses: {{ toJson . }}
  {{- end }}
  usages: [digital signature, server auth{{ if eq $component "nats" }}, client auth{{ end }}]
  privateKey: {algorithm: ECDSA, size: 256}
  issuerRef: {{ toJson $issuer }}
{{- else if eq $certificate.source "values" }}
{{- $values := index $.Values.agones $component }}
{{- $missing := printf "agones.%s.generateTLS is false, so give its tlsCert and tlsKey" $component }}
---
apiVersion: v1
kind: Secret
{{ include "fleetbus.metadata" (dict "root" $ "name" $secret) }}
type: kubernetes.io/tls
data:
  tls.crt: {{ required $missing $values.tlsCert | b64enc }}
  tls.key: {{ required $missing $values.tlsKey | b64enc }}
{{- end }}
{{- end }}
