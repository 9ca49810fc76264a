module github.com/fleetbus/fleetbus/examples

go 1.26.0
