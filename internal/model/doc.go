// Package model is the folder of every rule that does not depend on where games run: a server's life, fleet plans,
// scaling, ports, counters and lists, and what a game may change. Its packages go from values and a time to a result.
// They import pkg/api and each other, use no client, and read no clock.
package model
