package allocapi

import (
	"crypto/sha256"
	_ "embed"
	"encoding/json"
	"fmt"
	"net/http"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/fleetbus/fleetbus/internal/model/resource"
)

const (
	groupPath     = "/apis/allocation.agones.dev"
	versionPath   = groupPath + "/v1"
	createPath    = versionPath + "/namespaces/{namespace}/gameserverallocations"
	schemaName    = "dev.agones.allocation.v1.GameServerAllocation"
	gvkJSON       = `{"group":"allocation.agones.dev","version":"v1","kind":"GameServerAllocation"}`
	operationJSON = `"operationId":"createNamespacedGameServerAllocation","description":"Allocates a game server.",
		"x-kubernetes-action":"post","x-kubernetes-group-version-kind":` + gvkJSON
	// kubectl looks for fieldValidation on PATCH alone. Without it, kubectl validates by itself, and for that
	// needs to list CRDs, which a matchmaker may not. Each OpenAPI version completes the parameter in its own way.
	patchJSON = `"operationId":"patchNamespacedGameServerAllocation","responses":{"405":{"description":"An allocation is never stored."}},
		"x-kubernetes-action":"patch","x-kubernetes-group-version-kind":` + gvkJSON + `,"parameters":[{"name":"fieldValidation","in":"query",`
)

//go:embed schema.yaml
var schemaYAML []byte

// schema is the part of OpenAPI that kubectl needs to explain fields. Rules on values are left to the Go validation.
type schema struct {
	Type                 string             `json:"type,omitempty"`
	Format               string             `json:"format,omitempty"`
	Description          string             `json:"description,omitempty"`
	Properties           map[string]*schema `json:"properties,omitempty"`
	AdditionalProperties *schema            `json:"additionalProperties,omitempty"`
	Items                *schema            `json:"items,omitempty"`
	Kinds                json.RawMessage    `json:"x-kubernetes-group-version-kind,omitempty"`
}

// describe serves discovery and OpenAPI. With create as the only verb, deleting a namespace passes the kind by.
func describe(mux *http.ServeMux) error {
	root := schema{Kinds: json.RawMessage("[" + gvkJSON + "]")}
	if err := yaml.Unmarshal(schemaYAML, &root); err != nil {
		return fmt.Errorf("the allocation schema: %w", err)
	}
	root.Properties["metadata"].Description = "Standard metadata. After a local allocation, the name is that of the server."
	definition, err := json.Marshal(root)
	if err != nil {
		return err
	}
	const info = `"info":{"title":"fleetbus allocation","version":"v1"}`
	v2 := fmt.Appendf(nil, `{"swagger":"2.0",%s,"definitions":{%q:%s},"paths":{%q:{"patch":{`+patchJSON+`"type":"string"}]},"post":{%s,
		"parameters":[{"name":"namespace","in":"path","required":true,"type":"string"},{"name":"body","in":"body","required":true,"schema":{"$ref":%[6]q}}],
		"responses":{"201":{"description":"Created","schema":{"$ref":%[6]q}}}}}}}`,
		info, schemaName, definition, createPath, operationJSON, "#/definitions/"+schemaName)
	v3 := fmt.Appendf(nil, `{"openapi":"3.0.0",%s,"components":{"schemas":{%q:%s}},"paths":{%q:{"patch":{`+patchJSON+`"schema":{"type":"string"}}]},"post":{%s,
		"parameters":[{"name":"namespace","in":"path","required":true,"schema":{"type":"string"}}],
		"requestBody":{"required":true,"content":{"application/json":{"schema":{"$ref":%[6]q}}}},
		"responses":{"201":{"description":"Created","content":{"application/json":{"schema":{"$ref":%[6]q}}}}}}}}}`,
		info, schemaName, definition, createPath, operationJSON, "#/components/schemas/"+schemaName)
	index := fmt.Appendf(nil, `{"paths":{%q:{"serverRelativeURL":"/openapi/v3%s?hash=%X"}}}`, versionPath[1:], versionPath, sha256.Sum256(v3))

	kind := resource.Allocation
	version := metav1.GroupVersionForDiscovery{GroupVersion: kind.GVK.GroupVersion().String(), Version: kind.GVK.Version}
	for path, document := range map[string]any{
		"/openapi/v2":               json.RawMessage(v2),
		"/openapi/v3":               json.RawMessage(index),
		"/openapi/v3" + versionPath: json.RawMessage(v3),
		groupPath: metav1.APIGroup{
			TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "APIGroup"},
			Name:     kind.GVK.Group, Versions: []metav1.GroupVersionForDiscovery{version}, PreferredVersion: version,
		},
		versionPath: metav1.APIResourceList{
			TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "APIResourceList"}, GroupVersion: version.GroupVersion,
			APIResources: []metav1.APIResource{{
				Name: kind.Plural, SingularName: "gameserverallocation", ShortNames: kind.ShortNames,
				Kind: kind.GVK.Kind, Namespaced: true, Verbs: []string{"create"},
			}},
		},
	} {
		mux.HandleFunc("GET "+path, func(w http.ResponseWriter, r *http.Request) { respond(w, r, http.StatusOK, document) })
	}
	return nil
}
