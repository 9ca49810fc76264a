package manifest

import (
	"fmt"
	"strings"

	"github.com/hbollon/go-edlib"
)

// suggest returns the end of a message that offers the known name nearest to a mistyped one, or "" if none is near.
func suggest(given string, known []string) string {
	best, bestDistance := "", min(len(given)/3, 2)+1
	for _, name := range known {
		if len(given) > len(name)+2 {
			continue
		}
		if d := edlib.OSADamerauLevenshteinDistance(strings.ToLower(given), strings.ToLower(name)); d < bestDistance {
			best, bestDistance = name, d
		}
	}
	if best == "" {
		return ""
	}
	return fmt.Sprintf("; did you mean %q?", best)
}
