// Package chart tests what the Helm chart renders. It needs Helm, and no cluster:
//
//	go test -tags e2e ./test/e2e/chart
package chart
