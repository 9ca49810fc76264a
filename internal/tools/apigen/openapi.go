package main

import "github.com/fleetbus/fleetbus/pkg/ping"

type openAPI struct {
	Version    string          `json:"openapi"`
	Info       info            `json:"info"`
	Paths      map[string]path `json:"paths"`
	Components struct {
		Schemas map[string]*schema `json:"schemas"`
	} `json:"components"`
}

type path struct {
	Get route `json:"get"`
}

type route struct {
	ID        string              `json:"operationId"`
	Summary   string              `json:"summary"`
	Responses map[string]response `json:"responses"`
}

type response struct {
	Description string             `json:"description"`
	Content     map[string]content `json:"content"`
}

type content struct {
	Schema *schema `json:"schema"`
}

func pingDocument(g *schemas) *openAPI {
	get := func(id, summary, result, mediaType string, s *schema) path {
		return path{route{id, summary, map[string]response{"200": {result, map[string]content{mediaType: {s}}}}}}
	}
	doc := &openAPI{
		Version: "3.1.0",
		Info: info{"fleetbus ping", "v1",
			"The HTTP side of the ping service. It needs no credentials, allows any origin and forbids caching. Generated from the Go types by `make generate`."},
		Paths: map[string]path{
			"/": get("ping", "Answer at once, so that a client can time the round trip. Every other path does the same.",
				"The configured text, which is ok by default.", "text/plain", &schema{Type: "string"}),
			"/v1/availability": get("availability", "Say which of the fleets that the operator lists have a Ready server.",
				"The region and its fleets.", "application/json", requiring(schemaFor[ping.Availability](g), "region", "stale", "fleets")),
		},
	}
	doc.Components.Schemas = g.named
	return doc
}
