package sdkops

import (
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	agonesv1 "github.com/fleetbus/fleetbus/pkg/api/agones/v1"
)

// maxAnnotationBytes is what Kubernetes allows, less room for the annotations that allocation and the mirror add.
const maxAnnotationBytes = 240 << 10

// validateKey checks a label's or an annotation's key as it will be stored, with the prefix.
func validateKey(what, key string) error {
	if problems := validation.IsQualifiedName(agonesv1.SDKMetadataPrefix + key); len(problems) > 0 {
		return invalid("invalid %s key %.100q: %s", what, agonesv1.SDKMetadataPrefix+key, strings.Join(problems, "; "))
	}
	return nil
}

func validateLabelValue(value string) error {
	if problems := validation.IsValidLabelValue(value); len(problems) > 0 {
		return invalid("invalid label value %.100q: %s", value, strings.Join(problems, "; "))
	}
	return nil
}

func setAnnotation(gs *agonesv1.GameServer, key, value string) (bool, error) {
	before := sizeOfMap(gs.Annotations)
	changed := setMetadata(&gs.Annotations, key, value)
	if size := sizeOfMap(gs.Annotations); size > maxAnnotationBytes && size > before {
		return false, invalid("invalid annotation value: a server's annotations may total %d bytes; this would make %d", maxAnnotationBytes, size)
	}
	return changed, nil
}

func setMetadata(metadata *map[string]string, key, value string) bool {
	key = agonesv1.SDKMetadataPrefix + key
	if old, ok := (*metadata)[key]; ok && old == value {
		return false
	}
	if *metadata == nil {
		*metadata = map[string]string{}
	}
	(*metadata)[key] = value
	return true
}
