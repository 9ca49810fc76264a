//go:build wasip1

// An Extism plug-in for the tests, written against the bare host functions. It imports
// next to nothing, because its size is most of the tests' running time.
package main

import "strconv"

//go:wasmimport extism:host/env input_length
func inputLength() uint64

//go:wasmimport extism:host/env input_load_u8
func inputByte(index uint64) uint32

//go:wasmimport extism:host/env alloc
func alloc(size uint64) uint64

//go:wasmimport extism:host/env length
func length(offset uint64) uint64

//go:wasmimport extism:host/env load_u8
func loadByte(offset uint64) uint32

//go:wasmimport extism:host/env store_u8
func storeByte(offset uint64, value uint32)

//go:wasmimport extism:host/env output_set
func setOutput(offset, size uint64)

//go:wasmimport extism:host/env error_set
func setError(offset uint64)

//go:wasmimport extism:host/env config_get
func getConfig(key uint64) uint64

func main() {}

func put(text string) uint64 {
	offset := alloc(uint64(len(text)))
	for i := range len(text) {
		storeByte(offset+uint64(i), uint32(text[i]))
	}
	return offset
}

func config(key string) int {
	offset := getConfig(put(key))
	text := make([]byte, length(offset))
	for i := range text {
		text[i] = byte(loadByte(offset + uint64(i)))
	}
	n, _ := strconv.Atoi(string(text))
	return n
}

func allocatedReplicas() (n int) {
	const key = `"allocatedReplicas":`
	input := make([]byte, inputLength())
	for i := range input {
		input[i] = byte(inputByte(uint64(i)))
	}
	at := len(key)
	for string(input[at-len(key):at]) != key {
		at++
	}
	for ; input[at] >= '0' && input[at] <= '9'; at++ {
		n = n*10 + int(input[at]-'0')
	}
	return n
}

func reply(replicas int) int32 {
	text := `{"response":{"scale":true,"replicas":` + strconv.Itoa(replicas) + `}}`
	setOutput(put(text), uint64(len(text)))
	return 0
}

//go:wasmexport scale
func scale() int32 { return reply(allocatedReplicas() + config("buffer_size")) }

var calls int

//go:wasmexport count
func count() int32 {
	calls++
	return reply(calls)
}

var held []byte

//go:wasmexport hoard
func hoard() int32 {
	held = make([]byte, config("mib")<<20)
	return reply(1)
}

//go:wasmexport spin
func spin() int32 {
	for {
		calls++
	}
}

//go:wasmexport complain
func complain() int32 {
	setError(put("no forecast today"))
	return 1
}

//go:wasmexport crash
func crash() int32 { panic("crash") }

//go:wasmexport mute
func mute() int32 { return 0 }
