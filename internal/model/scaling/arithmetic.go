package scaling

import "math"

// Counters may hold any int64, so the arithmetic below stops at the limit and never wraps.
// It takes no negative operands.

func add(a, b int64) int64 { return a + min(b, math.MaxInt64-a) }

func times(a, b int64) int64 {
	if b != 0 && a > math.MaxInt64/b {
		return math.MaxInt64
	}
	return a * b
}

func divideUp(a, b int64) int64 { return a/b + min(a%b, 1) }
