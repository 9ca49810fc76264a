package allocapi

import (
	_ "embed"
	"errors"
	"fmt"
	"net/http"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/kube-openapi/pkg/handler3"
	"k8s.io/kube-openapi/pkg/openapiconv"
	"k8s.io/kube-openapi/pkg/validation/spec"
	"sigs.k8s.io/yaml"

	"github.com/fleetbus/fleetbus/internal/model/resource"
)

var (
	//go:embed openapi.yaml
	openAPIYAML []byte
	//go:embed schema.yaml
	schemaYAML []byte
)

// describe serves discovery and OpenAPI.
func describe(mux *http.ServeMux) error {
	serve := func(path string, document any) {
		mux.HandleFunc("GET "+path, func(w http.ResponseWriter, r *http.Request) { respond(w, r, http.StatusOK, document) })
	}
	kind := resource.Allocation
	version := metav1.GroupVersionForDiscovery{GroupVersion: kind.GVK.GroupVersion().String(), Version: kind.GVK.Version}
	serve(groupPath, metav1.APIGroup{
		TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "APIGroup"},
		Name:     kind.GVK.Group, Versions: []metav1.GroupVersionForDiscovery{version}, PreferredVersion: version,
	})
	serve(versionPath, metav1.APIResourceList{
		TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "APIResourceList"}, GroupVersion: version.GroupVersion,
		APIResources: []metav1.APIResource{{
			Name: kind.Plural, SingularName: "gameserverallocation", ShortNames: kind.ShortNames, Kind: kind.GVK.Kind, Namespaced: true,
			// With no other verb, Kubernetes skips this kind when it empties a namespace.
			Verbs: []string{"create"},
		}},
	})

	v2, err := openAPI()
	if err != nil {
		return err
	}
	serve("/openapi/v2", v2)

	v3 := openapiconv.ConvertV2ToV3(v2)
	v3.Paths.Paths[createPath].Post.RequestBody.Required = true // The conversion drops this.
	service := handler3.NewOpenAPIService()
	service.UpdateGroupVersion(versionPath[1:], v3)
	mux.HandleFunc("GET /openapi/v3", service.HandleDiscovery)
	mux.HandleFunc("GET /openapi/v3"+versionPath, service.HandleGroupVersion)
	return nil
}

func openAPI() (*spec.Swagger, error) {
	var document spec.Swagger
	var schema spec.Schema
	if err := errors.Join(yaml.Unmarshal(openAPIYAML, &document), yaml.Unmarshal(schemaYAML, &schema)); err != nil {
		return nil, fmt.Errorf("the allocation API's OpenAPI document: %w", err)
	}
	dropRules(&schema)
	schema.Properties["metadata"] = *new(spec.Schema).Typed("object", "").
		WithDescription("Standard metadata. After a local allocation, the name is that of the server.")
	schema.AddExtension("x-kubernetes-group-version-kind", []metav1.GroupVersionKind{metav1.GroupVersionKind(resource.Allocation.GVK)})
	document.Definitions = spec.Definitions{"dev.agones.allocation.v1.GameServerAllocation": schema}
	return &document, nil
}

// dropRules keeps only what kubectl needs to explain fields. Rules on values are left to the Go validation.
func dropRules(s *spec.Schema) {
	*s = spec.Schema{SchemaProps: spec.SchemaProps{
		Type: s.Type, Format: s.Format, Description: s.Description,
		Properties: s.Properties, AdditionalProperties: s.AdditionalProperties, Items: s.Items,
	}}
	for name, property := range s.Properties {
		dropRules(&property)
		s.Properties[name] = property
	}
	if s.AdditionalProperties != nil {
		dropRules(s.AdditionalProperties.Schema)
	}
	if s.Items != nil {
		dropRules(s.Items.Schema)
	}
}
