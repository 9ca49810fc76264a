module github.com/fleetbus/fleetbus/tools/archive

go 1.26.0
