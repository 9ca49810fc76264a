#!/usr/bin/env bash
# Carries versions.env into every file that names a version.
set -euo pipefail
. scripts/lib/versions.sh

stale=$(stale_modules)
[[ -z $stale ]] || die "Kubernetes $KUBERNETES_DEFAULT needs ${stale//$'\n'/, } in go.mod: run \`make versions\`"

chart=deploy/helm/fleetbus/Chart.yaml
stamp $chart '^version: .*' "version: $RELEASE"
stamp $chart '^appVersion: .*' "appVersion: $RELEASE"
stamp $chart '^kubeVersion: .*' "kubeVersion: \">=$KUBERNETES_OLDEST.0-0\""
stamp internal/service/version/version.go '^const release = .*' "const release = \"$RELEASE\""
stamp Dockerfile '^ARG VERSION=.*' "ARG VERSION=$RELEASE"

mark=' # from versions.env$'
for cloud in gke eks aks; do
  stamp "deploy/terraform/$cloud/variables.tf" "\"[^\"]*\"$mark" "\"$KUBERNETES_DEFAULT\"${mark%$}"
done
stamp deploy/terraform/helm/variables.tf "\"[^\"]*\"$mark" "\"$RELEASE\"${mark%$}"
for setup in kind minikube; do
  stamp "deploy/$setup/up" ":-[0-9.]*\}$mark" ":-$KUBERNETES_DEFAULT}${mark%$}"
done
# shellcheck disable=SC2086
matrix=$(printf '%s\n' "$KUBERNETES_OLDEST" $KUBERNETES_WINDOW | uniq | sed 's/.*/"&"/' | paste -sd, - | sed 's/,/, /g')
stamp .github/workflows/cluster.yaml "\[.*\]$mark" "[$matrix]${mark%$}"

# Wherever else a page or an example names the oldest minor or one of our images.
while read -r file; do
  stamp "$file" 'Kubernetes 1\.[0-9]+ or later' "Kubernetes $KUBERNETES_OLDEST or later"
done < <(grep -rlE --include '*.md' --exclude-dir node_modules --exclude-dir dist 'Kubernetes 1\.[0-9]+ or later' .)
image='(ghcr\.io/fleetbus/[a-z-]+):[0-9][0-9A-Za-z.-]*[0-9A-Za-z]'
while read -r file; do
  stamp "$file" "$image" "\\1:$RELEASE"
done < <(grep -rlE --include '*.md' --include '*.yaml' --include Dockerfile --exclude-dir node_modules --exclude-dir dist "$image" .)

row() { stamp docs/install.md "^(\| $1 \|) [^|]* (\|)" "\\1 $2 \\2"; }
list() { local words=${*:-none}; echo "${words// /, }"; }
# shellcheck disable=SC2086
{
  row 'This release' "$RELEASE"
  row 'Kubernetes window' "$(list $KUBERNETES_WINDOW)"
  row 'client-go and the example clusters' "$KUBERNETES_DEFAULT"
  row 'Oldest that the chart accepts' "$KUBERNETES_OLDEST"
  row 'Cluster suite really run on' "$(list $KUBERNETES_TESTED)"
}
