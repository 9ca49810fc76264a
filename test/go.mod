module github.com/fleetbus/fleetbus/test

go 1.26.0
